"""A whole page in one query: an article with its ancestors, values and five references, and a menu of twenty items."""

import os
from contextlib import ExitStack

import postgraphile
from edits import ROUNDS, beside_edits, spread
from harness import Server, Work, advantage, database, megabytes, report, request
from imports import PUBLISH
from trees import MOVE
from typed import products, start

ARTICLES = 10_000
# Article 1 is at the top, the next ten are below it, and the pages that are asked for are below those.
PARENTS = {n: 1 for n in range(2, 12)} | {n: 2 + n % 10 for n in range(101, 1101)}
ASKED = range(101, 1101)
MENU = range(1, 21)
PAGE = """query($s: String!, $l: String) {
    articleBySlug(slug: $s) { article { title body ancestors { title url } fields { ... on ProductFields {
        price level weight stock fresh since code maker origin note related { title url } } } } }
    single(type: "Menu", locale: $l) { fields { ... on MenuFields { items { label page { url } } } } } }"""
WHOLE = '"body":".*"Title 1 en".*"label":"Item 20"'
LIST = '{ articles(filter: {type: "Product"}, sortBy: {field: "price"}) { nodes { title url } } }'
CREATE = """mutation($type: String!, $values: JSON) {
    createArticle(input: {type: $type, title: $type, body: "", values: $values}) { id } }"""


def arrange(server: Server, token: str) -> tuple[Work, str]:
    """Makes the tree, the menu and a note that no page shows. Returns the pages, and an edit of the note."""
    slugs = {n: server.graphql(MOVE, token, id=n, to=parent)["slug"] for n, parent in PARENTS.items()}
    menu = {"items": [{"label": f"Item {n}", "page": n} for n in MENU]}
    for name, values in (("Menu", menu), ("Note", {})):
        id = server.graphql(CREATE, token, type=name, values=values)["id"]
        server.graphql(PUBLISH, token, id=id)
    edit = f"mutation($b: String!) {{ updateArticle(id: {id}, input: {{body: $b}}) {{ id }} }}"
    return Work([request(PAGE, s=slugs[n], l="en") for n in ASKED], WHOLE), edit


def run() -> None:
    with ExitStack() as stack:
        db, site = stack.enter_context(database()), products(ARTICLES)
        site.load_into(db)
        cached = start(stack, db)
        token = cached.sign_in()
        pages, edit = arrange(cached, token)
        plain = start(stack, db, PERENE_CACHE_MB="0")
        report("cache off: pages a second, MB of memory", (plain.rate(pages), megabytes(plain.process)))
        if "BENCH_POSTGRAPHILE" in os.environ:
            peer = stack.enter_context(postgraphile.serving(site, PARENTS, MENU))
            theirs = Work([postgraphile.page(n) for n in ASKED], WHOLE)
            # Node compiles what it runs often.
            peer.load(theirs, 15)
            report("cache off: times PostGraphile", advantage((plain, pages), (peer, theirs), 2))
        for label, work in {"page": pages, "list of one type": Work([request(LIST)], '"title":"Title')}.items():
            cached.fill_cache(work)
            pairs = [(cached.rate(work), beside_edits(cached, token, work, edit)) for _ in range(ROUNDS)]
            report(f"cached {label}: quiet, beside edits", spread(pairs))

"""First pages on a site, and on one of ten times its size, for one client who takes them by turns."""

import http.client
import time
from contextlib import ExitStack, closing
from statistics import median

from addresses import TEMPLATE, rule
from data import Site
from harness import Database, Server, database, report, request
from trees import MOVE

SIZES = (2000, 20_000)
TURNS = 200
TITLES = "{ nodes { title } }"
CONSOLE = ("articles", "pages", "links", "campaigns", "redirects", "tasks", "media", "tags", "activity")
PAGES = {
    "a common tag": f'articles(filter: {{tag: "half"}}) {TITLES}',
    "a rare tag": f'articles(filter: {{tag: "tag7"}}, first: 2) {TITLES}',
    "strict, recently updated": f'articles(locale: "en", strict: true, orderBy: RECENTLY_UPDATED) {TITLES}',
    "strict, rare locales": f'articles(locale: "sw, ta", strict: true, first: 10) {TITLES}',
    "pages": f"articles(filter: {{kind: PAGE}}) {TITLES}",
    "children by position": f"articles(filter: {{parentId: 1}}, orderBy: POSITION) {TITLES}",
    "a branch": f"articles(filter: {{under: 1}}) {TITLES}",
    "the top level": f"articles(filter: {{topLevel: true}}, orderBy: POSITION) {TITLES}",
    "an article's children": "article(id: 1) { children(first: 20) { title } }",
    "inactive links": "shortLinks(filter: {active: false}, first: 10) { nodes { code } }",
    "a campaign's links": 'shortLinks(filter: {campaign: "Spring"}) { nodes { code } }',
    "redirects": "redirects { nodes { from url } }",
    "events": "events { nodes { type } }",
    "an article's events": "events(filter: {articleId: 1}) { nodes { type } }",
    "changes": "changes { nodes { type } }",
    "tasks": "tasks { nodes { state } }",
    "the library": "mediaLibrary { nodes { name } }",
} | {f"the console's {name}": f"/admin/{name}" for name in CONSOLE}


def fill(db: Database, size: int) -> None:
    Site(size, size, tagged=True, sparse=True).load_into(db)
    (db.folder / "rules.csv").write_text("\n".join(["source,target", *map(rule, range(size))]))
    db.run("import", "redirects", "rules.csv", f"--article-url={TEMPLATE}")
    rows = (f"spring{n},https://example.com/{n},Spring" for n in range(size // 10))
    (db.folder / "links.csv").write_text("\n".join(["code,url,campaign", *rows]))
    db.run("import", "links", "links.csv")


def add_work(server: Server, token: str, size: int) -> None:
    """A task, a file and a parent for one article in 20."""
    ask = 'mutation($id: ID!) { requestTranslation(articleId: $id, locale: "ja") { state } }'
    for article in range(1, size, 20):
        server.graphql(ask, token, id=article)
        server.graphql(MOVE, token, id=article + 1, to=1)
        assert server.send("/media?name=a.pdf", f"%PDF-1.4 {article}", token)[0] < 300


def milliseconds(connection: http.client.HTTPConnection, token: str, page: str) -> float:
    headers = {"Content-Type": "application/json", "Authorization": token and f"Bearer {token}"}
    started = time.monotonic()
    if page.startswith("/"):
        connection.request("GET", page, headers={"Cookie": f"perene_session={token}"})
    else:
        connection.request("POST", "/graphql", request(f"{{ {page} }}"), headers)
    reply = connection.getresponse()
    body = reply.read()
    assert reply.status == 200 and b'"errors"' not in body, body
    return (time.monotonic() - started) * 1000


def run() -> None:
    with ExitStack() as stack:
        clients = []
        for size in SIZES:
            db = stack.enter_context(database())
            fill(db, size)
            settings = {"PERENE_CACHE_MB": "0", "PERENE_ARTICLE_URL": TEMPLATE, "PERENE_MEDIA_STORE": "media"}
            server = stack.enter_context(Server(db, **settings))
            token = server.sign_in()
            add_work(server, token, size)
            server.wait_until_settled()
            clients.append((stack.enter_context(closing(http.client.HTTPConnection(server.address))), token))
        compare(clients, PAGES)


def compare(clients: list[tuple[http.client.HTTPConnection, str]], pages: dict[str, str]) -> None:
    for label, page in pages.items():
        turns = [[milliseconds(*client, page) for client in clients] for _ in range(TURNS)]
        small, large = (median(column) for column in zip(*turns, strict=True))
        report(f"{label}: ms, ms, times", [round(figure, 2) for figure in (small, large, large / small)])

"""Importing redirects, and resolveUrl among them beside articleBySlug."""

import random
import time
from collections.abc import Callable
from statistics import median

from data import Site, slug
from harness import Database, Server, Work, database, report, request

TEMPLATE = "https://www.example.com/{locale}/{slug}"
SITE = Site(10_000, 1)
PREFIXES = 1000
ROUNDS = 5
ARTICLE = "article { title body locale author { name } }"
BY_SLUG = f"query($s: String!) {{ articleBySlug(slug: $s) {{ status {ARTICLE} }} }}"
RESOLVE = f"query($s: String!) {{ resolveUrl(url: $s) {{ status url {ARTICLE} }} }}"


def name(number: int) -> str:
    return slug(1 + number % SITE.articles, "en")


def rule(number: int) -> str:
    """By turns: a dated path and an id that lead to an article, and a path that leads to another."""
    dated, by_id = f"/2019/05/post-{number}/,/en/{name(number)}", f"/?p={number},/en/{name(number)}"
    return [dated, by_id, f"/shop/item-{number},/store/{number}"][number % 3]


def import_rules(db: Database, count: int) -> None:
    prefixes = [f"/section-{n}/*,/en/*" for n in range(PREFIXES * count // 100_000)]
    (db.folder / "rules.csv").write_text("\n".join(["source,target", *map(rule, range(count)), *prefixes]))
    started = time.monotonic()
    printed = db.run("import", "redirects", "rules.csv", f"--article-url={TEMPLATE}")
    assert printed.startswith(f"{count + len(prefixes)} created"), printed
    report(f"import of {count} redirects: seconds", round(time.monotonic() - started, 1))


def work(query: str, address: Callable[[int], str], expected: str) -> Work:
    chosen = random.Random(4).sample(range(0, 99_990, 3), 10_000)
    return Work([request(query, s=address(n)) for n in chosen], expected)


def run() -> None:
    with database() as db:
        SITE.load_into(db)
        import_rules(db, 10_000)
    with database() as db:
        SITE.load_into(db)
        import_rules(db, 100_000)
        with Server(db, PERENE_CACHE_MB="0", PERENE_ARTICLE_URL=TEMPLATE) as server:
            compare(server)


def compare(server: Server) -> None:
    """Each kind runs right after articleBySlug, so that a slow minute of the machine is slow for both."""
    current, moved = '"CURRENT".*"body":"', '"MOVED".*"body":"'
    plain = work(BY_SLUG, name, current)
    for label, own in {
        "a present address": work(RESOLVE, lambda n: f"/en/{name(n)}", current),
        "a path, to an article": work(RESOLVE, lambda n: f"/2019/05/post-{n}", moved),
        "a parameter, to an article": work(RESOLVE, lambda n: f"/?p={n + 1}", moved),
        "a path, to a path": work(RESOLVE, lambda n: f"/shop/item-{n + 2}", "/store/%d+"),
        "a prefix, to an article": work(RESOLVE, lambda n: f"/section-{n % PREFIXES}/{name(n)}", moved),
        "unknown": work(RESOLVE, lambda n: f"/en/unknown-{n}", '"resolveUrl":null'),
    }.items():
        pairs = [(server.rate(plain), server.rate(own)) for _ in range(ROUNDS)]
        share = round(100 * median(own / plain for plain, own in pairs))
        report(f"{label}: a second, % of by slug", (median(own for _, own in pairs), share))

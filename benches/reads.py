"""Look-ups, lists, redirects and search: on a small site, a large one, and one with many languages."""

import random
import re
from contextlib import ExitStack
from statistics import median_low

from data import RARE_WORD, Site, slug
from harness import Server, Work, database, megabytes, report, request

BY_SLUG = "query($s: String!) { articleBySlug(slug: $s) { article { title body locale author { name } } } }"
LIST = """query($l: String, $strict: Boolean!, $after: String) {
    articles(first: 20, locale: $l, strict: $strict, after: $after) { nodes { title slug author { name } } } }"""
SEARCH = "query($q: String!) { search(query: $q) { nodes { snippetHtml article { title slug } } } }"
ROUNDS = 3
SITES = {
    "10,000 articles, 10,000 links": Site(10_000, 10_000),
    "100,000 articles, 1,000,000 links": Site(100_000, 1_000_000),
    "10,000 articles in 29 languages": Site(10_000, 10_000, wide=True),
}


def by_slug(site: Site, count: int) -> Work:
    chosen = random.Random(2).sample(range(1, site.articles + 1), min(count, site.articles))
    return Work([request(BY_SLUG, s=slug(n, "en")) for n in chosen], '"title":"Title %d+ en","body":"')


def redirects(site: Site, count: int) -> Work:
    chosen = random.Random(3).sample(range(1, site.links + 1), min(count, site.links))
    return Work([f"/code{n}" for n in chosen], "^https://example%.com/articles/%d+$")


def page(locale: str, first_title: str, strict: bool = False, after: str | None = None) -> Work:
    return Work([request(LIST, l=locale, strict=strict, after=after)], f'"nodes":%[{{"title":"{first_title}"')


def run() -> None:
    with ExitStack() as stack:
        databases = {name: stack.enter_context(database()) for name in SITES}
        for name, db in databases.items():
            SITES[name].load_into(db)
        print("Each line has a figure for each site:", "; ".join(SITES))
        with ExitStack() as running:
            uncached({running.enter_context(Server(db, PERENE_CACHE_MB="0")): SITES[n] for n, db in databases.items()})
        with ExitStack() as running:
            cached({running.enter_context(Server(db)): SITES[name] for name, db in databases.items()})


def uncached(servers: dict[Server, Site]) -> None:
    works = {server: uncached_works(server, site) for server, site in servers.items()}
    for label in next(iter(works.values())):
        report(f"cache off: {label}, a second", rates({server: own[label] for server, own in works.items()}))
    report("cache off: memory, MB", [megabytes(server.process) for server in servers])
    search = Work([request(SEARCH, q=RARE_WORD)], f"<mark>{RARE_WORD}</mark>")
    for label, work in {
        "look-up": {s: works[s]["by slug"] for s in servers},
        "search": dict.fromkeys(servers, search),
    }.items():
        report(f"one client: {label}, ms", [round(1000 / rate, 2) for rate in rates(work, connections=1)])
    for server, site in servers.items():
        if site.wide:
            sitemap(server, site)


def cached(servers: dict[Server, Site]) -> None:
    for label, work, count in [("3,000 hot slugs", by_slug, 3000), ("10,000 hot links", redirects, 10_000)]:
        filled = {server: server.fill_cache(work(site, count)) for server, site in servers.items()}
        report(f"cache on: {label}, a second", rates(filled))
    report("cache on: memory, MB", [megabytes(server.process) for server in servers])


def uncached_works(server: Server, site: Site) -> dict[str, Work]:
    near_the_end = server.graphql("{ articles(last: 100) { pageInfo { startCursor } } }")["pageInfo"]["startCursor"]
    return {
        "by slug": by_slug(site, 100_000),
        "first page": page("en", f"Title {site.articles} en"),
        "deep page": page("en", "Title 99 en", after=near_the_end),
        "page by fallback": page("sv", f"Title {site.articles} en"),
        "strict page": page("pt", f"Title {site.articles} pt", strict=True),
        "redirects": redirects(site, 100_000),
    }


def rates(works: dict[Server, Work], connections: int = 32) -> list[int]:
    """The median of each. The sites take turns, so that a slow minute of the machine is slow for all."""
    rounds = [[server.rate(work, connections) for server, work in works.items()] for _ in range(ROUNDS)]
    return [median_low(column) for column in zip(*rounds, strict=True)]


def sitemap(server: Server, site: Site) -> None:
    parts = re.findall(r"<loc>http://[^/]+(.*?)</loc>", server.send("/sitemap.xml")[1].decode())
    sizes = [(xml.count(b"<loc>"), len(xml)) for _, xml in (server.send(part.replace("&amp;", "&")) for part in parts)]
    assert sum(urls for urls, _ in sizes) == site.articles * len(site.locales(1))
    figures = len(parts), max(size for _, size in sizes) // 10**6, megabytes(server.process, peak=True)
    report("sitemap: parts, MB of the largest, peak MB of memory", figures)

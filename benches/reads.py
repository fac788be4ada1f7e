"""Look-ups, lists, redirects and search: on a small site, a large one, and one with many languages."""

import random
import re
import time

from data import RARE_WORD, Site, slug
from harness import Server, Work, database, megabytes, report, request

BY_SLUG = "query($s: String!) { articleBySlug(slug: $s) { article { title body locale author { name } } } }"
LIST = """query($l: String, $strict: Boolean!, $after: String) {
    articles(first: 20, locale: $l, strict: $strict, after: $after) { nodes { title slug author { name } } } }"""
SEARCH = "query($q: String!) { search(query: $q) { nodes { snippetHtml article { title slug } } } }"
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
    for name, site in SITES.items():
        with database() as db:
            site.load_into(db)
            print(f"== {name}")
            started = time.monotonic()
            with Server(db, PERENE_CACHE_MB="0") as server:
                server.graphql(BY_SLUG, s=slug(7, "en"))
                report("start to first reply, ms", round((time.monotonic() - started) * 1000))
                uncached(server, site)
            with Server(db) as server:
                report("cache on: 3,000 hot slugs, a second", server.rate(by_slug(site, 3000), warm_up=2))
                report("cache on: 10,000 hot links, a second", server.rate(redirects(site, 10_000), warm_up=3))
                report("cache on: memory, MB", megabytes(server.process))


def uncached(server: Server, site: Site) -> None:
    near_the_end = server.graphql("{ articles(last: 100) { pageInfo { startCursor } } }")["pageInfo"]["startCursor"]
    for label, work in {
        "by slug": by_slug(site, 100_000),
        "first page": page("en", f"Title {site.articles} en"),
        "deep page": page("en", "Title 99 en", after=near_the_end),
        "page by fallback": page("sv", f"Title {site.articles} en"),
        "strict page": page("pt", f"Title {site.articles} pt", strict=True),
        "redirects": redirects(site, 100_000),
    }.items():
        report(f"cache off: {label}, a second", server.rate(work))
    report("cache off: memory, MB", megabytes(server.process))
    if site.wide:
        sitemap(server, site)
    else:
        search = Work([request(SEARCH, q=RARE_WORD)], f"<mark>{RARE_WORD}</mark>")
        look_ups, searches = server.rate(by_slug(site, 100_000), connections=1), server.rate(search, connections=1)
        report("one client: look-up, search, ms", f"{1000 / look_ups:.2f}, {1000 / searches:.2f}")


def sitemap(server: Server, site: Site) -> None:
    parts = re.findall(r"<loc>http://[^/]+(.*?)</loc>", server.send("/sitemap.xml")[1].decode())
    sizes = [(xml.count(b"<loc>"), len(xml)) for _, xml in (server.send(part.replace("&amp;", "&")) for part in parts)]
    assert sum(urls for urls, _ in sizes) == site.articles * len(site.locales(1))
    figures = len(parts), max(size for _, size in sizes) // 10**6, megabytes(server.process, peak=True)
    report("sitemap: parts, MB of the largest, peak MB of memory", figures)

#!/usr/bin/env python3
"""Two builds by turns: how many times as many requests the second answers in the same processor time."""

import argparse
import os
from contextlib import ExitStack

import addresses
import building
import edits
import reads
from data import Site, slug
from harness import Database, Server, Work, advantage, database, report, request

SITE = Site(10_000, 10_000, tagged=True)
MOVED = '"MOVED".*"body":"'
UNCACHED = {"PERENE_CACHE_MB": "0", "PERENE_ARTICLE_URL": addresses.TEMPLATE}


def fill(db: Database) -> None:
    SITE.load_into(db)
    addresses.import_rules(db, 10_000)


def loads(server: Server, is_cached: bool) -> dict[str, Work]:
    if is_cached:
        return {
            "cached by slug": server.fill_cache(reads.by_slug(SITE, 1000)),
            "redirects": server.fill_cache(reads.redirects(SITE, 1000)),
        }
    key = 'mutation { createApiKey(name: "site", role: READER) { token } }'
    nearby = "query($s: String!) { articleBySlug(slug: $s) { article { title body " + building.NEARBY + " } } }"
    numbers = range(3, 9000, 3)
    return {
        "by slug": reads.by_slug(SITE, 3000),
        "by slug with a key": edits.work("body", server.graphql(key, server.sign_in())["token"]),
        "first page": reads.page("en", f"Title {SITE.articles} en"),
        "deep page": reads.uncached_works(server, SITE)["deep page"],
        "neighbours": Work([request(nearby, s=slug(n, "en")) for n in numbers], '"previous":{'),
        "a present address": resolving([f"/en/{addresses.name(n)}" for n in numbers], '"CURRENT"'),
        "a path, to an article": resolving([f"/2019/05/post-{n}" for n in numbers], MOVED),
        "a parameter, to an article": resolving([f"/?p={n + 1}" for n in numbers], MOVED),
        "unknown": resolving([f"/en/unknown-{n}" for n in numbers], '"resolveUrl":null'),
    }


def resolving(urls: list[str], expected: str) -> Work:
    return Work([request(addresses.RESOLVE, s=url) for url in urls], expected)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binaries", nargs=2)
    parser.add_argument("loads", nargs="*", help="names of loads (default: all)")
    given = parser.parse_args()
    with ExitStack() as stack:
        pairs: dict[str, list[tuple[Server, Work]]] = {}
        for binary in given.binaries:
            os.environ["PERENE_BIN"] = binary
            for is_cached in (False, True):
                db = stack.enter_context(database())
                fill(db)
                server = stack.enter_context(Server(db, **({} if is_cached else UNCACHED)))
                server.wait_until_settled()
                for label, work in loads(server, is_cached).items():
                    pairs.setdefault(label, []).append((server, work))
        for label in given.loads or pairs:
            first, second = pairs[label]
            report(label, advantage(second, first))


if __name__ == "__main__":
    main()

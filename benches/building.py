"""Neighbours, related posts, and searches by prefix and by relevance, each beside the plain thing, for one client."""

import random
import time
from statistics import median

from data import BODIES, RARE_WORD, Site, slug
from harness import Server, Work, database, report, request

SITE = Site(100_000, 1, tagged=True)
ROUNDS = 3
NEARBY = "previous { title url } next { title url } related { title url }"


def look_up(fields: str, has_common_tag: bool, expected: str) -> Work:
    query = "query($s: String!) { articleBySlug(slug: $s) { article { title body author { name } FIELDS } } }"
    chosen = random.Random(5).sample(range(2 + has_common_tag, SITE.articles, 2), 5000)
    return Work([request(query.replace("FIELDS", fields), s=slug(n, "en")) for n in chosen], expected)


def search(words: str, options: str = "") -> Work:
    query = f'{{ search(query: "{words}", {options}) {{ nodes {{ snippetHtml article {{ title slug }} }} }} }}'
    return Work([request(query)], "<mark>")


def run() -> None:
    with database() as db:
        started = time.monotonic()
        SITE.load_into(db)
        report("restoring and indexing 100,000 articles: seconds", round(time.monotonic() - started))
        plain, related = look_up("", False, '"body":"'), '"previous":{.*"related":%[{'
        common = max(set(BODIES[0].split()), key=lambda word: (len(word) > 5, BODIES[0].split().count(word)))
        with Server(db, PERENE_CACHE_MB="0") as server:
            for label, (base, own) in {
                "neighbours and related": (plain, look_up(NEARBY, False, related)),
                "the same, with a tag on half the site": (plain, look_up(NEARBY, True, related)),
                "a rare word by prefix": (search(RARE_WORD), search(RARE_WORD[:5], "prefix: true")),
                "a rare word by relevance": (search(RARE_WORD), search(RARE_WORD, "orderBy: RELEVANCE")),
                "a common word by prefix": (search(common), search(common[:-1], "prefix: true")),
                "a common word by relevance": (search(common), search(common, "orderBy: RELEVANCE")),
                "two letters by prefix": (search(common), search(common[:2], "prefix: true")),
            }.items():
                pairs = [(milliseconds(server, base), milliseconds(server, own)) for _ in range(ROUNDS)]
                figures = [median(column) for column in (*zip(*pairs, strict=True), [b / a for a, b in pairs])]
                report(f"{label}: plain ms, ms, times", [round(figure, 2) for figure in figures])


def milliseconds(server: Server, work: Work) -> float:
    return 1000 / max(server.rate(work, connections=1), 1)

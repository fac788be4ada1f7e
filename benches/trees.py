"""Nested addresses beside flat ones, and how long a large branch takes to move."""

import random
import time
from statistics import median

from addresses import RESOLVE, TEMPLATE
from data import Site, slug
from harness import Server, Work, database, report, request

SITE = Site(100_000, 1)
ROUNDS = 5
MOVE = "mutation($id: ID!, $to: ID) { moveArticle(id: $id, parentId: $to) { slug } }"
RENAME = "mutation($slug: String!) { updateArticle(id: 1, input: {slug: $slug}) { slug } }"
# Articles with one translation each.
BRANCH = [number for number in range(1, 1112) if number % 10][:1000]


def grow(server: Server, token: str) -> list[str]:
    """Makes one branch in which each parent has ten children, and gives the slugs of its deepest level."""
    moved = (server.graphql(MOVE, token, id=id, to=BRANCH[at // 10]) for at, id in enumerate(BRANCH[1:]))
    return [own["slug"] for own in moved if own["slug"].count("/") == 3]


def seconds(server: Server, token: str, query: str, **variables: object) -> float:
    started = time.monotonic()
    server.graphql(query, token, **variables)
    return round(time.monotonic() - started, 2)


def run() -> None:
    with database() as db:
        SITE.load_into(db)
        with Server(db, PERENE_CACHE_MB="0", PERENE_ARTICLE_URL=TEMPLATE) as server:
            server.wait_until_settled()
            token = server.sign_in()
            deep = grow(server, token)
            shallow = [slug(number, "en") for number in random.Random(1).sample(range(2000, SITE.articles), len(deep))]
            flat, nested = (
                Work([request(RESOLVE, s=f"/en/{own}") for own in some], '"CURRENT"') for some in (shallow, deep)
            )
            shares = [server.rate(nested) / server.rate(flat) for _ in range(ROUNDS)]
            report("four segments deep: share of a flat address's rate", round(median(shares), 2))
            report(
                "moving 1,000 translations: seconds",
                [seconds(server, token, MOVE, id=1, to=5001 + n) for n in range(ROUNDS)],
            )
            report(
                "renaming their top: seconds", [seconds(server, token, RENAME, slug=f"top-{n}") for n in range(ROUNDS)]
            )

"""What edits cost the cache, and what the cache gives a reader's key."""

import threading
from statistics import median

from data import Site, slug
from harness import Server, Work, database, report, request

SITE = Site(10_000, 1)
HOT = 1000
ROUNDS = 5
EDITS_A_SECOND = 10
EDIT = "mutation($b: String!) { updateArticle(id: 9999, input: {body: $b}) { id } }"


def work(field: str, token: str = "") -> Work:
    query = f"query($s: String!) {{ articleBySlug(slug: $s) {{ article {{ title {field} author {{ name }} }} }} }}"
    return Work([request(query, s=slug(n, "en")) for n in range(1, HOT + 1)], f'"{field}":"', token)


def beside_edits(server: Server, token: str, reads: Work, mutation: str = EDIT) -> int:
    done = threading.Event()

    def edit() -> None:
        count = 0
        while not done.wait(1 / EDITS_A_SECOND):
            count += 1
            server.graphql(mutation, token, b=f"Edit {count}")

    editor = threading.Thread(target=edit)
    editor.start()
    try:
        return server.rate(reads)
    finally:
        done.set()
        editor.join()


def spread(pairs: list[tuple[int, int]]) -> str:
    ratios = sorted(second / first for first, second in pairs)
    rates = [median(column) for column in zip(*pairs, strict=True)]
    return f"{rates}: {median(ratios):.2f} ({ratios[0]:.2f} to {ratios[-1]:.2f})"


def run() -> None:
    with database() as db:
        SITE.load_into(db)
        with Server(db) as server, Server(db, PERENE_CACHE_MB="0") as uncached:
            token = server.sign_in()
            key = server.graphql('mutation { createApiKey(name: "site", role: READER) { token } }', token)["token"]
            server.wait_until_settled()
            for field in ("body", "html"):
                reads, keyed = server.fill_cache(work(field)), work(field, key)
                pairs = [(server.rate(reads), beside_edits(server, token, reads)) for _ in range(ROUNDS)]
                report(f"{field}: quiet, beside edits", spread(pairs))
                pairs = [(uncached.rate(keyed), server.rate(keyed)) for _ in range(ROUNDS)]
                report(f"{field} with a key: cache off, on", spread(pairs))

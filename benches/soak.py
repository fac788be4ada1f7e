"""Five minutes of reads, redirects, sign-ins and writes together: errors, and memory at the start and the end."""

import time
from concurrent.futures import ThreadPoolExecutor

from data import RARE_WORD, Site
from harness import Server, Work, database, megabytes, report, request
from imports import publish
from reads import SEARCH, by_slug, page, redirects
from trees import MOVE

SECONDS = 300
SETTLING_SECONDS = 20
TASK = 'mutation($id: ID!) { requestTranslation(articleId: $id, locale: "ja") { state } }'
REDIRECT = "mutation($path: String!) { setRedirect(input: {from: $path, articleId: 1}) { from } }"
MODEL = "mutation($sdl: String!) { setModel(sdl: $sdl) { breaking } }"
VALUES = 'mutation($id: ID!, $v: JSON) { updateArticle(id: $id, input: {type: "Note", values: $v}) { id } }'


def write(server: Server) -> tuple[int, int]:
    """Rounds, and how many of them failed."""
    deadline, rounds, errors = time.monotonic() + SECONDS, 0, 0
    while time.monotonic() < deadline:
        rounds += 1
        try:
            token = server.sign_in()
            publish(server, token, rounds)
            server.graphql("mutation { pinArticle(articleId: 1) { created } unpinArticle(articleId: 1) { id } }", token)
            server.graphql('mutation { createShortLink(input: {destination: "https://example.com/"}) { id } }', token)
            server.graphql(TASK, token, id=rounds)
            server.graphql(REDIRECT, token, path=f"/old/{rounds}")
            server.graphql(MODEL, token, sdl=f'"Round {rounds}" type Note @post {{ round: Int }}')
            server.graphql(VALUES, token, id=rounds, v={"round": rounds})
            server.graphql(MOVE, token, id=rounds + 1, to=1 + rounds // 10)
            errors += server.send("/media?name=a.pdf", f"%PDF-1.4 {rounds}", token)[0] >= 300
        except RuntimeError:
            errors += 1
        time.sleep(0.5)
    return rounds, errors


def run() -> None:
    site = Site(10_000, 10_000)
    search = Work([request(SEARCH, q=RARE_WORD)], "<mark>")
    with database() as db:
        site.load_into(db)
        with Server(db, PERENE_MEDIA_STORE="media") as server, ThreadPoolExecutor(5) as pool:
            works = by_slug(site, 10_000), redirects(site, 10_000), page("en", ".-"), search
            loads, writes = [pool.submit(server.load, work, SECONDS, 4) for work in works], pool.submit(write, server)
            time.sleep(SETTLING_SECONDS)
            early = megabytes(server.process)
            results = [load.result() for load in loads]
            report("soak: reads, errors", (sum(rate for rate, _ in results) * SECONDS, sum(n for _, n in results)))
            report("soak: rounds of writes, errors", writes.result())
            report(f"soak: MB after {SETTLING_SECONDS} s, at the end", (early, megabytes(server.process)))

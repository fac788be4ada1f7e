"""Imports: their time, their memory, and whether a server beside one keeps answering."""

import threading
import time
from contextlib import suppress
from pathlib import Path

from data import BODIES
from harness import PASSWORD, Database, Server, database, megabytes, report

CREATE = "mutation($t: String!, $b: String!) { createArticle(input: {title: $t, body: $b}) { id } }"
PUBLISH = "mutation($id: ID!) { publishArticle(id: $id) { id } }"
API_ARTICLES = 1000


def item(n: int) -> str:
    """With a permalink, a link to another post, one of 5 authors, one of 10 categories and two of 1,000 tags."""
    body, terms = BODIES[n % len(BODIES)], [f"Category {n % 10}", f"Tag {n % 500}", f"Tag {500 + n * 7 % 500}"]
    return (
        f"<item><title>Post {n}</title><link>https://old.example/2020/01/post-{n}/</link>"
        f"<dc:creator>author{n % 5}</dc:creator><content:encoded><![CDATA[{body[:1000]}\n\n<b>{body[1000:]}</b> "
        f'<a href="https://old.example/2020/01/post-{n // 2 + 1}/">More</a>]]></content:encoded>'
        f"<wp:post_id>{n}</wp:post_id><wp:post_name>post-{n}</wp:post_name><wp:status>publish</wp:status>"
        "<wp:post_date_gmt>2020-01-02 03:04:05</wp:post_date_gmt><wp:post_type>post</wp:post_type>"
        "<wp:post_modified_gmt>2021-01-02 03:04:05</wp:post_modified_gmt>"
        + "".join(f'<category domain="post_tag">{term}</category>' for term in terms)
        + "</item>\n"
    )


def write_wxr(path: Path, posts: int) -> None:
    with path.open("w") as file:
        file.write("<rss><channel><link>https://old.example</link><language>en</language>\n")
        file.writelines(item(n) for n in range(1, posts + 1))
        file.write("</channel></rss>\n")


def publish(server: Server, token: str, number: int) -> None:
    article = server.graphql(CREATE, token, t=f"API {number}", b=BODIES[number % len(BODIES)])
    server.graphql(PUBLISH, token, id=article["id"])


def run() -> None:
    with database() as db, Server(db) as server:
        token, started = server.sign_in(), time.monotonic()
        for number in range(API_ARTICLES):
            publish(server, token, number)
        report("API, one client: articles a second", round(API_ARTICLES / (time.monotonic() - started)))
    for posts in (5000, 5000, 5000, 50_000):
        import_beside_a_server(posts)
    with database() as db:
        write_wxr(db.folder / "site.xml", 5000)
        db.run("account", "create", "admin@example.com", given=PASSWORD)
        turns = [timed(db, "import", "wordpress", "site.xml", *more)[0] for more in (["--dry-run"], [], [])]
        report("5,000 posts: seconds for a dry run, the run, a second run", turns)
    for pages in (5000, 50_000):
        with database() as db:
            write_built_site(db.folder / "site", pages)
            report(f"a built site of {pages} pages: seconds, peak MB", timed(db, "import", "markdown", "site"))


def write_built_site(root: Path, pages: int) -> None:
    """Sections of 100 pages. Each page has its source, and a built form with a menu of 50 links."""
    menu = "".join(f'<li><a href="/section-{n}/">Section {n}</a></li>' for n in range(50))
    for n in range(pages):
        path, words = f"section-{n // 100}/page-{n}", f"Number{n} {BODIES[n % len(BODIES)]}"
        built = f'<html lang="en"><title>Page {n}</title><nav><ul>{menu}</ul></nav><main><h1>Page {n}</h1><p>{words}'
        for name, text in {
            f"content/{path}.md": f"---\ntitle: Page {n}\n---\n{words}\n",
            f"public/{path}/index.html": built,
        }.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
    (root / "public/index.html").write_text(f'<html lang="en"><title>Home</title><ul>{menu}</ul>')
    (root / "hugo.toml").write_text('baseURL = "https://old.example/"')


def timed(db: Database, *words: str) -> tuple[float, int]:
    """A command's seconds, and its peak memory in MB."""
    started, process, peak = time.monotonic(), db.start(*words), 0
    reader = threading.Thread(target=process.communicate)
    reader.start()
    while reader.is_alive():
        with suppress(OSError):
            peak = max(peak, megabytes(process, peak=True))
        time.sleep(0.05)
    assert process.returncode == 0
    return round(time.monotonic() - started, 1), peak


def import_beside_a_server(posts: int) -> None:
    with database() as db, Server(db) as server:
        write_wxr(db.folder / "site.xml", posts)
        token, done, waits, errors = server.sign_in(), threading.Event(), [0.0], []

        def use_the_server() -> None:
            while not done.wait(0.5):
                started = time.monotonic()
                try:
                    publish(server, token, len(waits))
                    server.graphql("{ articles { nodes { title } } }")
                except RuntimeError as error:
                    errors.append(error)
                waits.append(time.monotonic() - started)

        user = threading.Thread(target=use_the_server)
        started, importer, peak = time.monotonic(), db.start("import", "wordpress", "site.xml"), 0
        user.start()
        while importer.poll() is None:
            peak = max(peak, megabytes(importer, peak=True))
            time.sleep(0.05)
        seconds = time.monotonic() - started
        done.set()
        user.join()
        assert f"\n{posts} created" in importer.communicate()[0]
        report(f"import of {posts}: seconds, a second, peak MB", (round(seconds, 1), round(posts / seconds), peak))
        report("  a server beside it: errors, longest write and read, s", (len(errors), round(max(waits), 2)))

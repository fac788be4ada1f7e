"""The same pages on PostGraphile 5, in plain tables.

BENCH_POSTGRAPHILE names its command, and BENCH_POSTGRAPHILE_URL a PostgreSQL server for it.
"""

import csv
import io
import os
import socket
import subprocess
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from data import Site, slug
from harness import Database, Server, database, request
from typed import values_of

SHARED = ["price", "level", "weight", "stock", "fresh", "since", "code"]
TRANSLATED = ["maker", "origin", "note"]
TABLES = """
CREATE TABLE article (id int PRIMARY KEY, parent_id int REFERENCES article,
    price int, level text, weight float, stock int, fresh boolean, since date, code text);
CREATE TABLE translation (id int PRIMARY KEY, article_id int NOT NULL REFERENCES article, locale text NOT NULL,
    title text, slug text NOT NULL UNIQUE, body text, maker text, origin text, note text, UNIQUE (article_id, locale));
CREATE TABLE reference (article_id int REFERENCES article, place int, target_id int NOT NULL REFERENCES article,
    PRIMARY KEY (article_id, place));
CREATE TABLE item (locale text, place int, label text, page_id int REFERENCES article, PRIMARY KEY (locale, place));
CREATE INDEX ON article (parent_id);
CREATE INDEX ON translation (locale);
CREATE INDEX ON reference (target_id);
CREATE INDEX ON item (page_id);
"""
LINK = "translationsByArticleId(condition: {locale: $l}) { nodes { title slug } }"
PAGE = f"""query($s: String!, $l: String!) {{
    translationBySlug(slug: $s) {{ title body {" ".join(TRANSLATED)} articleByArticleId {{ {" ".join(SHARED)}
        articleByParentId {{ {LINK} articleByParentId {{ {LINK} }} }}
        referencesByArticleId {{ nodes {{ articleByTargetId {{ {LINK} }} }} }} }} }}
    allItems(condition: {{locale: $l}}) {{ nodes {{ label articleByPageId {{ {LINK.replace("title ", "")} }} }} }} }}"""


class PostGraphile(Server):
    def __init__(self, db: Database) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        command = [os.environ["BENCH_POSTGRAPHILE"], "--preset", "postgraphile/presets/amber", "--connection", db.url]
        command += ["--schema", "public", "--host", "127.0.0.1", "--port", str(port)]
        settings = os.environ | {"NODE_ENV": "production", "GRAPHILE_ENV": "production"}
        folder = os.path.dirname(command[0])
        self.process = subprocess.Popen(command, cwd=folder, env=settings, stdout=subprocess.DEVNULL, text=True)
        self.folder, self.address, self.uses_postgres = db.folder, f"127.0.0.1:{port}", True
        while self.process.poll() is None:
            with socket.socket() as client:
                if client.connect_ex(("127.0.0.1", port)) == 0:
                    return
            time.sleep(0.2)
        raise RuntimeError("PostGraphile did not start")


def page(article: int) -> str:
    return request(PAGE, s=slug(article, "en"), l="en")


@contextmanager
def serving(site: Site, parents: dict[int, int], menu: Iterable[int]) -> Iterator[Server]:
    values = {n: values_of(n, site.articles) for n in range(1, site.articles + 1)}
    tables = {
        "article": [[n, parents.get(n), *(own[name] for name in SHARED)] for n, own in values.items()],
        "translation": [
            [id, n, locale, f"Title {n} {locale}", name, site.body(n, slot), *(values[n][own] for own in TRANSLATED)]
            for id, n, slot, locale, name in site.texts()
        ],
        "reference": [[n, at, one["article"]] for n, own in values.items() for at, one in enumerate(own["related"])],
        "item": [["en", n, f"Item {n}", n] for n in menu],
    }
    script = io.StringIO()
    script.write(TABLES)
    for name, rows in tables.items():
        script.write(f"COPY {name} FROM STDIN (FORMAT csv);\n")
        csv.writer(script, lineterminator="\n").writerows(rows)
        script.write("\\.\n")
    with database("BENCH_POSTGRAPHILE_URL") as db:
        psql = ["psql", "-q", "-v", "ON_ERROR_STOP=1", db.url]
        subprocess.run(psql, input=script.getvalue() + "VACUUM ANALYZE;", text=True, check=True)
        with PostGraphile(db) as server:
            yield server

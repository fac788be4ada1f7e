"""Typed articles: lists by their values at two sizes, what reading values costs, and a rename."""

import json
import random
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from statistics import median
from typing import Any

import growth
from data import Site, Typed, slug
from harness import Database, Server, Work, database, report, request
from trees import seconds

MODEL = """
type Product @page {
  price: Int!, level: Level, weight: Float, stock: Int, fresh: Boolean, since: Date, code: ID
  maker: String, origin: String, note: String, related: [Article], batch: Int
}
enum Level { LOW, MIDDLE, HIGH }
type Note @post { text: String }
type Menu @single { items: [Item] }
type Item { label: String!, page: Article }
"""
TEN_FIELDS = "fields { ... on ProductFields { price level weight stock fresh since code maker origin note } }"
FILTERS = {
    "a third": '{field: "level", eq: "HIGH"}',
    "a range": '{field: "stock", gte: 25}',
    "one in a hundred": '{field: "batch", eq: 7}',
    "one article": '{field: "code", eq: "c7"}',
}
ORDERS = {"by price": 'sortBy: {field: "price"}', "newest": "orderBy: NEWEST", "updated": "orderBy: RECENTLY_UPDATED"}
PAGES = {
    f"{label}, {name}": f'articles(filter: {{type: "Product", where: [{condition}]}}, {order}) {growth.TITLES}'
    for label, condition in FILTERS.items()
    for name, order in ORDERS.items()
} | {"the home page": "home { title }"}
ROUNDS = 5


def stored_model() -> tuple[str, dict[str, Any]]:
    """The last migration and the row that applying the model gives, from a backup of an otherwise empty database."""
    with database() as db:
        (db.folder / "model.graphql").write_text(MODEL)
        db.run("model", "apply", "model.graphql")
        db.run("backup", "empty.jsonl")
        lines = [json.loads(line) for line in (db.folder / "empty.jsonl").read_text().splitlines()]
    at = next(at for at, line in enumerate(lines) if isinstance(line, dict) and line.get("table") == "models")
    return lines[0]["migration"], dict(zip(lines[at]["columns"], lines[at + 1], strict=True))


def values_of(n: int, count: int) -> dict[str, Any]:
    rng = random.Random(n)
    return {
        "price": rng.randrange(100_000),
        "level": ["LOW", "MIDDLE", "HIGH"][n % 3],
        "weight": rng.randrange(1000) / 8,
        "stock": n % 50,
        "fresh": n % 2 == 0,
        "since": "2030-01-31",
        "code": f"c{n}",
        "batch": n % 100,
        "related": [{"article": rng.randint(1, count)} for _ in range(5)],
    } | {name: f"The {name} of {n}" for name in ("maker", "origin", "note")}


def products(count: int) -> Site:
    """Every article is a product with twelve values, of which one is five references."""
    migration, row = stored_model()
    product = json.loads(row["types"])["types"][0]

    def columns(n: int) -> tuple[dict[str, object], dict[str, object]]:
        values = values_of(n, count)
        shared, translated = (
            json.dumps({field["id"]: values[field["name"]] for field in product["fields"] if field["is_shared"] == own})
            for own in (True, False)
        )
        size: dict[str, object] = {"values_size": len(shared) + len(translated)}
        article: dict[str, object] = {"kind": "page", "type_id": product["id"], "rank": n << 20}
        return article | size, {"shared_values": shared, "translated_values": translated} | size

    return Site(count, 0, typed=Typed(migration, row, columns))


def start(stack: ExitStack, db: Database, **settings: str) -> Server:
    server = stack.enter_context(Server(db, **settings))
    server.wait_until_settled()
    return server


def share(server: Server, one: Work, other: Work) -> float:
    """The rate of one over that of the other, as the median of alternating turns."""
    turns = (server.rate(one) / server.rate(other) for _ in range(ROUNDS))
    return round(median(turns), 2)


def run() -> None:
    with ExitStack() as stack:
        servers = []
        for count in (10_000, 100_000):
            db = stack.enter_context(database())
            products(count).load_into(db)
            servers.append(start(stack, db, PERENE_CACHE_MB="0"))
        growth.compare([(stack.enter_context(closing(HTTPConnection(own.address))), "") for own in servers], PAGES)
        large = servers[1]
        slugs = [slug(n, "en") for n in random.Random(1).sample(range(1, 100_001), 5000)]
        for label, query in {
            "newest 20": "query($s: String) { articles(locale: $s) { nodes { title PART } } }",
            "by slug": "query($s: String!) { articleBySlug(slug: $s) { article { title PART } } }",
        }.items():
            body, fields = (
                Work([request(query.replace("PART", part), s=s) for s in (slugs if "slug" in label else ["en"])], mark)
                for part, mark in (("body", '"body":"'), (TEN_FIELDS, '"note":"The note'))
            )
            report(f"{label}: ten fields, share of the body's rate", share(large, fields, body))
        renamed = MODEL.replace("price: Int!", 'cost: Int! @renamed(from: "price")')
        rename = "mutation($s: String!) { setModel(sdl: $s) { breaking } }"
        report("renaming a field: seconds", seconds(large, large.sign_in(), rename, s=renamed))

"""Makes a site as a backup file, which loads far faster than the API takes articles."""

import base64
import hashlib
import json
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from harness import PASSWORD, Database

_TAGS = "en pt de ar be bg bn el es fa fr hi hu id it ja ko ms nl pcm pl ro ru sa sw ta tr zh-Hans zh-Hant"
LOCALES = _TAGS.split()
RARE_WORD = "zeppelin"
START = 1_600_000_000_000

_random = random.Random(1)
_WORDS = ["".join(_random.choices("abcdefghiklmnoprstuvy", k=_random.randint(3, 9))) for _ in range(5000)]
_ZIPF = [1 / rank for rank in range(1, len(_WORDS) + 1)]
BODIES = [" ".join(_random.choices(_WORDS, _ZIPF, k=400))[:2048] for _ in range(997)]


@dataclass
class Typed:
    """A stored model, and what the articles hold of it."""

    migration: str
    # The row of the table `models`.
    model: dict[str, object]
    # For an article's number: its columns in the table `articles`, and those of its original's revision.
    columns: Callable[[int], tuple[dict[str, object], dict[str, object]]]


@dataclass
class Site:
    """Every article has a body of 2 KB in English. One in a hundred has the rare word."""

    articles: int
    links: int
    # Whether every article has 29 languages, with one line as the body; else every tenth has two more in full.
    wide: bool = False
    # Whether each article has two of 1,000 tags, and every other one a third that they all share.
    tagged: bool = False
    # Whether one article in 200 is in Swahili too, and one link in 200 is off.
    sparse: bool = False
    # Makes every article one of a type, in a backup of the present format.
    typed: "Typed | None" = None

    def locales(self, article: int) -> list[str]:
        if self.sparse and article % 200 == 0:
            return [*LOCALES[:3], "sw"]
        return LOCALES if self.wide else LOCALES[: 3 if article % 10 == 0 else 1]

    def texts(self) -> Iterator[tuple[int, int, int, str, str]]:
        """Id, article, slot, locale and slug."""
        pairs = ((n, slot, locale) for n in range(1, self.articles + 1) for slot, locale in enumerate(self.locales(n)))
        return ((id, n, slot, locale, slug(n, locale)) for id, (n, slot, locale) in enumerate(pairs, 1))

    def body(self, article: int, slot: int) -> str:
        if slot > 0:
            return "Short." if self.wide else BODIES[(article + slot) % len(BODIES)]
        text = BODIES[article % len(BODIES)]
        return f"{text[:1000]} {RARE_WORD} {text[1010:]}" if article % 100 == 0 else text

    def lines(self) -> Iterator[object]:
        def table(name: str, columns: str, last_id: int | None = None) -> dict[str, object]:
            return {"table": name, "columns": columns.split(), "last_id": last_id}

        count = sum(1 for _ in self.texts())
        yield {
            "format": "perene-backup",
            "version": 1,
            "migration": self.typed.migration if self.typed else "0005_imports",
        }
        if self.typed:
            yield from (table("models", " ".join(self.typed.model), 1), list(self.typed.model.values()))
        more = self.typed.columns if self.typed else lambda _: ({}, {})
        yield table("accounts", "id email email_key name role disabled created_at", 50)
        for n in range(1, 51):
            email = "admin@example.com" if n == 1 else f"a{n}@example.com"
            yield [n, email, email, f"Author {n}", "admin" if n == 1 else "author", False, START]
        columns = "id author_id status default_locale published_at sort_at created_at updated_at"
        yield table("articles", " ".join([columns, *more(1)[0]]), self.articles)
        for n in range(1, self.articles + 1):
            yield [n, 1 + n % 50, "published", "en", *[START + n] * 4, *more(n)[0].values()]
        yield table("slugs", "slug article_id public tombstoned")
        yield from ([name, n, True, False] for _, n, _, _, name in self.texts())
        columns = "id article_id locale version editor_id created_at slug title body_size metadata_size body"
        yield table("revisions", " ".join([columns, *more(1)[1]]), count)
        for id, n, slot, locale, name in self.texts():
            body = self.body(n, slot)
            held = [value if slot == 0 else 0 if name == "values_size" else None for name, value in more(n)[1].items()]
            yield [id, n, locale, 1, 1, START, name, f"Title {n} {locale}", len(body), 0, body, *held]
        columns = "id article_id locale slot slug slug_is_custom revision_id outdated live_at created_at updated_at"
        yield table("translations", columns, count)
        for id, n, slot, locale, name in self.texts():
            yield [id, n, locale, slot, name, True, id, False, *[START + n] * 3]
        if self.tagged:
            yield table("tags", "id article_id folded name", self.articles * 3)
            for n in range(1, self.articles + 1):
                own = [f"tag{number}" for number in random.Random(n).sample(range(1000), 2)] + ["half"] * (n % 2)
                yield from ([n * 3 - at, n, name, name] for at, name in enumerate(own))
        columns = "id code destination active locked earlier_clicks created_by created_at pointed_by pointed_at"
        yield table("links", columns, self.links)
        for n in range(1, self.links + 1):
            active = not (self.sparse and n % 200 == 0)
            yield [n, f"code{n}", f"https://example.com/articles/{n}", active, False, 0, 1, START, 1, START]

    def load_into(self, db: Database) -> None:
        checksum, path = hashlib.sha256(), db.folder / "site.jsonl"
        with path.open("wb") as file:
            for value in self.lines():
                line = json.dumps(value).encode() + b"\n"
                checksum.update(line)
                file.write(line)
            file.write(json.dumps({"sha256": base64.b64encode(checksum.digest()).decode()}).encode() + b"\n")
        db.run("restore", str(path))
        path.unlink()
        db.run("account", "password", "admin@example.com", given=PASSWORD)


def slug(article: int, locale: str) -> str:
    return f"article-{article}-{locale.lower()}"

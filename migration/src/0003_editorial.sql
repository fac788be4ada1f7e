CREATE TABLE tags (
    id {id},
    article_id BIGINT NOT NULL REFERENCES articles (id),
    folded {key} NOT NULL,
    name TEXT NOT NULL,
    UNIQUE (article_id, folded)
);
CREATE INDEX tags_by_name ON tags (folded, article_id);

CREATE TABLE staged_translations (
    article_id BIGINT NOT NULL REFERENCES articles (id),
    locale {key} NOT NULL,
    base_version INTEGER NOT NULL,
    editor_id BIGINT NOT NULL REFERENCES accounts (id),
    updated_at BIGINT NOT NULL,
    slug TEXT,
    reset_slug BOOLEAN NOT NULL,
    title TEXT NOT NULL,
    summary TEXT,
    metadata TEXT,
    body TEXT NOT NULL,
    PRIMARY KEY (article_id, locale)
);

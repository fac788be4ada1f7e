CREATE TABLE known_tags (
    id {id},
    slug {key} NOT NULL UNIQUE,
    name TEXT NOT NULL,
    folded {key} UNIQUE,
    folded_in_language {key},
    heir_id BIGINT REFERENCES known_tags (id) DEFERRABLE INITIALLY DEFERRED,
    uses BIGINT NOT NULL
);
CREATE INDEX known_tags_in_language ON known_tags (folded_in_language) WHERE folded_in_language IS NOT NULL;

CREATE TABLE tag_labels (
    known_id BIGINT NOT NULL REFERENCES known_tags (id),
    locale {key} NOT NULL,
    label TEXT NOT NULL,
    PRIMARY KEY (known_id, locale)
) {clustered};

CREATE TABLE tag_terms (
    term {key} NOT NULL,
    known_id BIGINT NOT NULL REFERENCES known_tags (id),
    PRIMARY KEY (term, known_id)
) {clustered};
CREATE INDEX tag_terms_by_tag ON tag_terms (known_id);

ALTER TABLE tags ADD COLUMN known_id BIGINT REFERENCES known_tags (id);
ALTER TABLE tags ADD COLUMN live_at BIGINT;
UPDATE tags SET live_at = (SELECT sort_at FROM articles WHERE id = tags.article_id AND status = 'published' AND kind = 'post');
CREATE INDEX tags_by_date ON tags (known_id, live_at, article_id);

CREATE TABLE bios (
    id {id},
    account_id BIGINT NOT NULL REFERENCES accounts (id),
    locale {key} NOT NULL,
    text TEXT NOT NULL,
    UNIQUE (account_id, locale)
);

CREATE TABLE search_weights (
    key BIGINT PRIMARY KEY,
    weights TEXT NOT NULL
);

{sqlite} CREATE VIRTUAL TABLE search_index_words USING fts5vocab (search_index, instance);

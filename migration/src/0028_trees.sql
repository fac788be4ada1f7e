ALTER TABLE articles ADD COLUMN lineage {key} NOT NULL DEFAULT '';
ALTER TABLE articles ADD COLUMN rank BIGINT NOT NULL DEFAULT 0;
ALTER TABLE articles ADD COLUMN is_home BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE articles ADD COLUMN noindex BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE articles ADD COLUMN last_public_slugs TEXT;
UPDATE articles SET rank = id * 1048576;
CREATE INDEX articles_in_tree ON articles (lineage, rank, id, status);
CREATE INDEX articles_pages_in_tree ON articles (lineage, rank, id) WHERE kind = 'page';
CREATE INDEX articles_in_tree_by_date ON articles (lineage, sort_at, id, status);
CREATE UNIQUE INDEX articles_home ON articles (is_home) WHERE is_home = TRUE;

ALTER TABLE revisions ADD COLUMN folder TEXT;
ALTER TABLE staged_translations ADD COLUMN folder TEXT;
ALTER TABLE set_aside_translations ADD COLUMN folder TEXT;

CREATE TABLE address_settings (
    id {id},
    article_url TEXT NOT NULL,
    page_url TEXT NOT NULL,
    public_url TEXT,
    media_url TEXT,
    is_current BOOLEAN NOT NULL
);

CREATE TABLE earlier_addresses (
    id {id},
    slug {key} NOT NULL REFERENCES slugs (slug) ON DELETE CASCADE,
    settings_id BIGINT NOT NULL,
    kind {key} NOT NULL,
    UNIQUE (slug, settings_id, kind)
);
INSERT INTO earlier_addresses (slug, settings_id, kind)
SELECT slug, 0, CASE kind WHEN 'post' THEN 'page' ELSE 'post' END
FROM slugs JOIN articles ON articles.id = slugs.article_id WHERE had_both_kinds ORDER BY slug;
ALTER TABLE slugs DROP COLUMN had_both_kinds;

CREATE TABLE front_end_addresses (
    key BIGINT PRIMARY KEY,
    address TEXT NOT NULL
);

CREATE TABLE models (
    id {id},
    created_at BIGINT NOT NULL,
    sdl TEXT NOT NULL,
    types TEXT NOT NULL
);

ALTER TABLE articles ADD COLUMN type_id INTEGER;
ALTER TABLE articles ADD COLUMN values_size INTEGER NOT NULL DEFAULT 0;
CREATE INDEX articles_by_type ON articles (type_id, status, sort_at, id) WHERE type_id IS NOT NULL;
CREATE INDEX articles_of_type_by_update ON articles (type_id, updated_at, id, status) WHERE type_id IS NOT NULL;
DROP INDEX articles_pages;
CREATE INDEX articles_by_kind ON articles (kind, status, sort_at, id);
CREATE INDEX articles_with_address ON articles (status, sort_at, id) WHERE kind <> 'data';

ALTER TABLE revisions ADD COLUMN values_size INTEGER NOT NULL DEFAULT 0;
ALTER TABLE revisions ADD COLUMN shared_values TEXT;
ALTER TABLE revisions ADD COLUMN translated_values TEXT;
ALTER TABLE staged_translations ADD COLUMN shared_values TEXT;
ALTER TABLE staged_translations ADD COLUMN translated_values TEXT;
ALTER TABLE set_aside_translations ADD COLUMN shared_values TEXT;
ALTER TABLE set_aside_translations ADD COLUMN translated_values TEXT;
ALTER TABLE media_uses ADD COLUMN is_value BOOLEAN NOT NULL DEFAULT FALSE;

CREATE TABLE filter_keys (
    article_id BIGINT NOT NULL REFERENCES articles (id),
    field_id INTEGER NOT NULL,
    position INTEGER NOT NULL,
    key {key} NOT NULL,
    PRIMARY KEY (article_id, field_id, position)
) {clustered};
CREATE INDEX filter_keys_in_order ON filter_keys (field_id, key, article_id, position);

-- Fixed statistics, as in migration 0006. They make a field's index cheaper to walk than a type's articles, and both
-- dearer than reading a few articles by id.
{sqlite} INSERT INTO sqlite_stat1 (tbl, idx, stat) VALUES
{sqlite}     ('articles', 'articles_by_type', '1000000 100000 100000 1 1'),
{sqlite}     ('articles', 'articles_of_type_by_update', '1000000 100000 1 1 1'),
{sqlite}     ('articles', 'articles_by_kind', '1000000 200000 200000 1 1'),
{sqlite}     ('articles', 'articles_with_address', '900000 450000 1 1'),
{sqlite}     ('filter_keys', 'filter_keys', '100000 10 1 1'),
{sqlite}     ('filter_keys', 'filter_keys_in_order', '100000 10000 100 1 1');
{sqlite} ANALYZE sqlite_schema;

CREATE TABLE unindexed_articles (
    article_id BIGINT PRIMARY KEY REFERENCES articles (id)
);

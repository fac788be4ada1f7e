-- The links are found again in the background.
DROP TABLE text_links;
DELETE FROM derived_versions WHERE name = 'links in texts';

CREATE TABLE text_links (
    id {id},
    translation_id BIGINT NOT NULL REFERENCES translations (id) ON DELETE CASCADE,
    key BIGINT NOT NULL,
    path {key},
    is_public BOOLEAN NOT NULL,
    sort_at BIGINT NOT NULL,
    article_id BIGINT NOT NULL,
    host {key},
    href TEXT NOT NULL
);
CREATE INDEX text_links_by_translation ON text_links (translation_id);
CREATE INDEX text_links_by_key ON text_links (key, is_public, sort_at, article_id, id);
CREATE INDEX text_links_by_path ON text_links (path) WHERE path IS NOT NULL;

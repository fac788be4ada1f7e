ALTER TABLE articles ADD COLUMN kind {key} NOT NULL DEFAULT 'post';
ALTER TABLE slugs ADD COLUMN had_both_kinds BOOLEAN NOT NULL DEFAULT FALSE;

CREATE TABLE redirects (
    id {id},
    source_key BIGINT NOT NULL UNIQUE,
    lookup_key BIGINT NOT NULL,
    target_key BIGINT,
    article_id BIGINT REFERENCES articles (id),
    locale {key},
    imported BOOLEAN NOT NULL,
    source TEXT NOT NULL,
    target TEXT
);
CREATE INDEX redirects_by_lookup ON redirects (lookup_key);
CREATE INDEX redirects_by_target ON redirects (target_key) WHERE target_key IS NOT NULL;
CREATE INDEX redirects_by_article ON redirects (article_id) WHERE article_id IS NOT NULL;

CREATE TABLE text_links (
    id {id},
    translation_id BIGINT NOT NULL REFERENCES translations (id) ON DELETE CASCADE,
    segment_key BIGINT NOT NULL,
    parameter_key BIGINT,
    host {key},
    href TEXT NOT NULL
);
CREATE INDEX text_links_by_translation ON text_links (translation_id);
CREATE INDEX text_links_by_segment ON text_links (segment_key);
CREATE INDEX text_links_by_parameter ON text_links (parameter_key) WHERE parameter_key IS NOT NULL;

CREATE TABLE unread_texts (
    translation_id BIGINT PRIMARY KEY REFERENCES translations (id) ON DELETE CASCADE
);

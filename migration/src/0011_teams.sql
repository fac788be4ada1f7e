ALTER TABLE accounts ADD COLUMN may_publish BOOLEAN NOT NULL DEFAULT TRUE;
ALTER TABLE tokens ADD COLUMN may_publish BOOLEAN NOT NULL DEFAULT TRUE;

CREATE TABLE translators (
    account_id BIGINT NOT NULL REFERENCES accounts (id),
    locale {key} NOT NULL,
    PRIMARY KEY (account_id, locale)
) {clustered};

CREATE TABLE tasks (
    id {id},
    article_id BIGINT NOT NULL REFERENCES articles (id),
    locale {key} NOT NULL,
    state {key} NOT NULL,
    note TEXT,
    cause TEXT,
    by_id BIGINT NOT NULL REFERENCES accounts (id),
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    UNIQUE (article_id, locale)
);

CREATE TABLE set_aside_translations (
    id {id},
    article_id BIGINT NOT NULL REFERENCES articles (id),
    locale {key} NOT NULL,
    version INTEGER NOT NULL,
    base_version INTEGER NOT NULL,
    source_id BIGINT REFERENCES revisions (id),
    editor_id BIGINT NOT NULL REFERENCES accounts (id),
    updated_at BIGINT NOT NULL,
    set_aside_at BIGINT NOT NULL,
    slug TEXT,
    title TEXT NOT NULL,
    summary TEXT,
    metadata TEXT,
    body TEXT NOT NULL
);
CREATE INDEX set_aside_by_article ON set_aside_translations (article_id, id);

ALTER TABLE articles ADD COLUMN public_since BIGINT;
ALTER TABLE articles ADD COLUMN last_staged_version INTEGER NOT NULL DEFAULT 0;
ALTER TABLE revisions ADD COLUMN source_id BIGINT REFERENCES revisions (id);
ALTER TABLE translations ADD COLUMN source_id BIGINT REFERENCES revisions (id);
ALTER TABLE staged_translations ADD COLUMN version INTEGER NOT NULL DEFAULT 1;
ALTER TABLE staged_translations ADD COLUMN slug_is_custom BOOLEAN NOT NULL DEFAULT TRUE;
ALTER TABLE staged_translations ADD COLUMN source_id BIGINT REFERENCES revisions (id);
ALTER TABLE staged_translations ADD COLUMN apply_at BIGINT;
ALTER TABLE staged_translations ADD COLUMN scheduled_by BIGINT REFERENCES accounts (id);
CREATE INDEX staged_translations_due ON staged_translations (apply_at) WHERE apply_at IS NOT NULL;

-- A date can be set back, so the last change is the earliest time at which it was surely public.
UPDATE articles SET public_since = updated_at WHERE status = 'published';
UPDATE articles SET last_staged_version = 1 WHERE id IN (SELECT article_id FROM staged_translations);

-- A text was made from the original as that stood when it was written.
UPDATE staged_translations SET source_id = (
    SELECT MAX(r.id) FROM revisions r JOIN articles a ON a.id = r.article_id AND a.default_locale = r.locale
    WHERE a.id = staged_translations.article_id AND r.locale <> staged_translations.locale
        AND r.created_at <= staged_translations.updated_at
);
UPDATE translations SET source_id = (
    SELECT MAX(r.id) FROM revisions r JOIN articles a ON a.id = r.article_id AND a.default_locale = r.locale
    WHERE a.id = translations.article_id AND r.id < translations.revision_id
) WHERE locale <> (SELECT default_locale FROM articles WHERE id = translations.article_id);

-- Saving a text again, unchanged, said that it fits the present original, and left no time behind.
UPDATE translations SET source_id = original.revision_id
FROM translations original JOIN articles a ON a.id = original.article_id AND a.default_locale = original.locale
WHERE a.id = translations.article_id AND translations.id <> original.id AND NOT translations.outdated AND NOT EXISTS (
    SELECT 1 FROM revisions made_from, revisions present
    WHERE made_from.id = translations.source_id AND present.id = original.revision_id AND (made_from.id = present.id OR
        made_from.title = present.title AND made_from.summary IS NOT DISTINCT FROM present.summary AND made_from.body = present.body)
);

CREATE TABLE media (
    id {id},
    key {key} NOT NULL UNIQUE,
    digest {key} UNIQUE,
    name TEXT NOT NULL,
    folded_name TEXT,
    content_type {key} NOT NULL,
    bytes BIGINT NOT NULL,
    width INTEGER,
    height INTEGER,
    is_resizable BOOLEAN NOT NULL,
    uploader_id BIGINT NOT NULL REFERENCES accounts (id),
    created_at BIGINT NOT NULL
);

CREATE TABLE media_descriptions (
    id {id},
    media_id BIGINT NOT NULL REFERENCES media (id),
    locale {key} NOT NULL,
    alt TEXT NOT NULL,
    folded_alt TEXT,
    UNIQUE (media_id, locale)
);

CREATE TABLE media_uses (
    article_id BIGINT NOT NULL REFERENCES articles (id),
    locale {key} NOT NULL,
    staged BOOLEAN NOT NULL,
    media_id BIGINT NOT NULL REFERENCES media (id),
    PRIMARY KEY (article_id, locale, staged, media_id)
) {clustered};
CREATE INDEX media_uses_by_media ON media_uses (media_id);

CREATE TABLE media_strays (
    key {key} PRIMARY KEY,
    noted_at BIGINT NOT NULL
) {clustered};

CREATE TABLE avatars (
    account_id BIGINT PRIMARY KEY REFERENCES accounts (id),
    media_id BIGINT NOT NULL REFERENCES media (id)
);

ALTER TABLE articles ADD COLUMN cover_id BIGINT REFERENCES media (id);
CREATE INDEX articles_by_cover ON articles (cover_id) WHERE cover_id IS NOT NULL;

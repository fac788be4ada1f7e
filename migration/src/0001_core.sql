CREATE TABLE state (
    id BIGINT PRIMARY KEY CHECK (id = 1),
    content BIGINT NOT NULL,
    links BIGINT NOT NULL
);
INSERT INTO state VALUES (1, 0, 0);

CREATE TABLE accounts (
    id {id},
    email TEXT NOT NULL,
    email_key {key} NOT NULL UNIQUE,
    name TEXT NOT NULL,
    role {key} NOT NULL,
    password_hash TEXT,
    disabled BOOLEAN NOT NULL,
    created_at BIGINT NOT NULL
);

CREATE TABLE articles (
    id {id},
    author_id BIGINT NOT NULL REFERENCES accounts (id),
    status {key} NOT NULL,
    default_locale {key} NOT NULL,
    published_at BIGINT,
    sort_at BIGINT NOT NULL,
    merged_into BIGINT REFERENCES articles (id) DEFERRABLE INITIALLY DEFERRED,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    CHECK (sort_at = COALESCE(published_at, created_at)),
    CHECK (merged_into IS NULL OR status = 'deleted')
);
CREATE INDEX articles_by_date ON articles (status, sort_at, id);
CREATE INDEX articles_by_update ON articles (status, updated_at, id);
CREATE INDEX articles_by_author ON articles (author_id, status, sort_at, id);
CREATE INDEX articles_by_heir ON articles (merged_into) WHERE merged_into IS NOT NULL;

CREATE TABLE tokens (
    id {id},
    account_id BIGINT NOT NULL REFERENCES accounts (id),
    kind {key} NOT NULL,
    hash {key} NOT NULL UNIQUE,
    name TEXT,
    role {key},
    article_id BIGINT REFERENCES articles (id),
    created_at BIGINT NOT NULL,
    expires_at BIGINT
);
CREATE INDEX tokens_by_account ON tokens (account_id, kind);
CREATE INDEX tokens_by_expiry ON tokens (expires_at);

CREATE TABLE slugs (
    slug {key} PRIMARY KEY,
    article_id BIGINT NOT NULL REFERENCES articles (id),
    public BOOLEAN NOT NULL,
    tombstoned BOOLEAN NOT NULL
) {clustered};
CREATE INDEX slugs_by_article ON slugs (article_id);

CREATE TABLE slug_history (
    id {id},
    slug {key} NOT NULL REFERENCES slugs (slug) ON DELETE CASCADE,
    locale {key} NOT NULL,
    created_at BIGINT NOT NULL,
    UNIQUE (slug, locale)
);

-- The long columns come last, because SQLite reads a row from its start.
CREATE TABLE revisions (
    id {id},
    article_id BIGINT NOT NULL REFERENCES articles (id),
    locale {key} NOT NULL,
    version INTEGER NOT NULL CHECK (version > 0),
    editor_id BIGINT NOT NULL REFERENCES accounts (id),
    created_at BIGINT NOT NULL,
    slug TEXT NOT NULL,
    title {key} NOT NULL,
    summary TEXT,
    body_size INTEGER NOT NULL,
    metadata_size INTEGER NOT NULL,
    metadata TEXT,
    body TEXT NOT NULL,
    UNIQUE (article_id, locale, version)
);

-- `slug` refers to no row of `slugs`: a deleted article remembers slugs that it has given up.
CREATE TABLE translations (
    id {id},
    article_id BIGINT NOT NULL REFERENCES articles (id),
    locale {key} NOT NULL,
    slot INTEGER NOT NULL CHECK (slot BETWEEN 0 AND 999),
    slug {key} NOT NULL,
    slug_is_custom BOOLEAN NOT NULL,
    revision_id BIGINT NOT NULL REFERENCES revisions (id),
    outdated BOOLEAN NOT NULL,
    live_at BIGINT,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    UNIQUE (article_id, locale),
    UNIQUE (article_id, slot)
);
CREATE INDEX translations_by_slug ON translations (slug, article_id);
CREATE INDEX translations_live ON translations (locale, live_at, article_id) WHERE live_at IS NOT NULL;
CREATE INDEX translations_outdated ON translations (locale, article_id) WHERE outdated;

CREATE TABLE pins (
    account_id BIGINT NOT NULL REFERENCES accounts (id),
    slot INTEGER NOT NULL CHECK (slot BETWEEN 1 AND 10),
    article_id BIGINT NOT NULL REFERENCES articles (id),
    created_at BIGINT NOT NULL,
    PRIMARY KEY (account_id, slot),
    UNIQUE (account_id, article_id)
) {clustered};

CREATE TABLE links (
    id {id},
    code {key} NOT NULL UNIQUE,
    folded_code {key} UNIQUE,
    destination TEXT,
    article_id BIGINT REFERENCES articles (id),
    query TEXT,
    label {key},
    active BOOLEAN NOT NULL,
    locked BOOLEAN NOT NULL,
    expires_at BIGINT,
    earlier_clicks BIGINT NOT NULL,
    created_by BIGINT NOT NULL REFERENCES accounts (id),
    created_at BIGINT NOT NULL,
    pointed_by BIGINT NOT NULL REFERENCES accounts (id),
    pointed_at BIGINT NOT NULL,
    CHECK ((destination IS NULL) <> (article_id IS NULL))
);
CREATE INDEX links_by_date ON links (created_at, id);
CREATE INDEX links_by_creator ON links (created_by, created_at, id);
CREATE INDEX links_by_pointer ON links (pointed_by, pointed_at);

CREATE TABLE link_days (
    link_id BIGINT NOT NULL REFERENCES links (id),
    day BIGINT NOT NULL,
    clicks BIGINT NOT NULL,
    PRIMARY KEY (link_id, day)
) {clustered};

-- The last batch of clicks that each running server wrote.
CREATE TABLE click_writers (
    id BIGINT PRIMARY KEY,
    batch BIGINT NOT NULL,
    written_at BIGINT NOT NULL
);

CREATE TABLE quota_spends (
    id {id},
    account_id BIGINT NOT NULL REFERENCES accounts (id),
    kind {key} NOT NULL,
    spent_at BIGINT NOT NULL
);
CREATE INDEX quota_spends_by_account ON quota_spends (account_id, kind, spent_at);

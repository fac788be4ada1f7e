CREATE TABLE events (
    id {id},
    kind {key} NOT NULL,
    change {key},
    channel {key} NOT NULL,
    actor_id BIGINT REFERENCES accounts (id),
    key_name TEXT,
    article_id BIGINT REFERENCES articles (id),
    locale {key},
    link_id BIGINT REFERENCES links (id),
    account_id BIGINT REFERENCES accounts (id),
    created_at BIGINT NOT NULL,
    details TEXT NOT NULL
);
CREATE INDEX events_by_actor ON events (actor_id, id) WHERE actor_id IS NOT NULL;
CREATE INDEX events_by_article ON events (article_id, id) WHERE article_id IS NOT NULL;
CREATE INDEX events_by_link ON events (link_id, id) WHERE link_id IS NOT NULL;
CREATE INDEX events_by_account ON events (account_id, id) WHERE account_id IS NOT NULL;
CREATE INDEX changes_by_id ON events (id) WHERE change IS NOT NULL;
CREATE INDEX changes_by_date ON events (created_at, id) WHERE change IS NOT NULL;

-- From here on, these hold ids of events.
UPDATE state SET content = 0, links = 0;

ALTER TABLE tokens ADD COLUMN issuer_key_id BIGINT REFERENCES tokens (id) ON DELETE CASCADE;
CREATE INDEX tokens_by_issuer ON tokens (issuer_key_id) WHERE issuer_key_id IS NOT NULL;
DELETE FROM tokens WHERE kind = 'preview' AND account_id IN (SELECT id FROM accounts WHERE disabled);

CREATE TABLE derived_versions (
    name {key} PRIMARY KEY,
    version INTEGER NOT NULL
);
INSERT INTO derived_versions VALUES ('search terms', 1);

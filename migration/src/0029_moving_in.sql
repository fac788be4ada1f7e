CREATE TABLE feed_ids (
    article_id BIGINT NOT NULL REFERENCES articles (id),
    locale {key} NOT NULL,
    feed_id TEXT NOT NULL,
    PRIMARY KEY (article_id, locale)
);

ALTER TABLE accounts ADD COLUMN awaits_invitation BOOLEAN NOT NULL DEFAULT FALSE;

-- The authors that imports made, and that nobody has invited or used since.
UPDATE accounts SET awaits_invitation = TRUE, disabled = TRUE
WHERE password_hash IS NULL AND NOT disabled AND NOT deleted AND role = 'author'
    AND id NOT IN (SELECT account_id FROM identities)
    AND id NOT IN (SELECT account_id FROM tokens WHERE kind <> 'password')
    AND NOT EXISTS (SELECT 1 FROM events WHERE account_id = accounts.id
        AND (kind IN ('session.started', 'password.link_created') OR kind = 'account.created' AND channel = 'request'))
    AND (EXISTS (SELECT 1 FROM events WHERE account_id = accounts.id AND kind = 'account.created')
        OR id IN (SELECT author_id FROM articles JOIN imports ON imports.article_id = articles.id));

CREATE TABLE second_factors (
    account_id BIGINT PRIMARY KEY REFERENCES accounts (id),
    secret TEXT NOT NULL,
    is_confirmed BOOLEAN NOT NULL,
    last_step BIGINT NOT NULL,
    recovery_hashes TEXT NOT NULL,
    wrong_at TEXT NOT NULL
);

CREATE TABLE earlier_emails (
    id {id},
    account_id BIGINT NOT NULL REFERENCES accounts (id),
    email TEXT NOT NULL,
    changed_by BIGINT NOT NULL,
    changed_at BIGINT NOT NULL
);

-- A session of an account that has a password may have begun with it.
ALTER TABLE tokens ADD COLUMN by_password BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE tokens SET by_password = TRUE
WHERE kind = 'session' AND role IS NULL AND account_id IN (SELECT id FROM accounts WHERE password_hash IS NOT NULL);

ALTER TABLE tokens ADD COLUMN issuer_id BIGINT;
UPDATE tokens SET issuer_id = (
    SELECT MAX(actor_id) FROM events
    WHERE events.kind = 'password.link_created' AND events.account_id = tokens.account_id AND events.created_at = tokens.created_at
) WHERE kind = 'password';

ALTER TABLE mails ADD COLUMN issuer_id BIGINT;
ALTER TABLE mails ADD COLUMN failure TEXT;

ALTER TABLE accounts ADD COLUMN signed_up BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE accounts ADD COLUMN deleted BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE accounts ADD COLUMN language {key};
UPDATE accounts SET signed_up = TRUE WHERE role = 'reader';

ALTER TABLE tokens ADD COLUMN last_used_day BIGINT;

CREATE TABLE identities (
    issuer {key} NOT NULL,
    subject {key} NOT NULL,
    account_id BIGINT NOT NULL REFERENCES accounts (id),
    PRIMARY KEY (issuer, subject),
    UNIQUE (account_id, issuer)
) {clustered};

CREATE TABLE mails (
    id {id},
    account_id BIGINT REFERENCES accounts (id),
    is_invitation BOOLEAN NOT NULL,
    language {key},
    attempts INTEGER NOT NULL,
    next_attempt_at BIGINT,
    created_at BIGINT NOT NULL
);
CREATE INDEX mails_due ON mails (next_attempt_at) WHERE next_attempt_at IS NOT NULL;
CREATE INDEX mails_by_account ON mails (account_id);

ALTER TABLE articles ADD COLUMN earlier_published_at BIGINT;

ALTER TABLE translations ADD COLUMN folded_title {key};
ALTER TABLE links ADD COLUMN folded_label {key};
ALTER TABLE tags ADD COLUMN folded_in_language {key};
CREATE INDEX tags_by_name_in_language ON tags (folded_in_language, article_id) WHERE folded_in_language IS NOT NULL;

ALTER TABLE webhooks ADD COLUMN paused BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE webhooks ADD COLUMN quiet_until BIGINT;

CREATE TABLE webhook_attempts (
    id {id},
    webhook_id BIGINT NOT NULL REFERENCES webhooks (id) ON DELETE CASCADE,
    kind TEXT NOT NULL,
    outcome TEXT NOT NULL,
    status INTEGER,
    error TEXT,
    created_at BIGINT NOT NULL
);
CREATE INDEX webhook_attempts_by_webhook ON webhook_attempts (webhook_id, id);

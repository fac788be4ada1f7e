-- A row's key is its article's id times 1000, plus its translation's slot. Terms arrive ready to be indexed.
{sqlite} CREATE VIRTUAL TABLE search_index USING fts5 (terms, content = '', contentless_delete = 1, detail = none, tokenize = 'ascii');
{postgres} CREATE TABLE search_index (rowid BIGINT PRIMARY KEY, terms TSVECTOR NOT NULL);
{postgres} CREATE INDEX search_index_terms ON search_index USING gin (terms) WITH (gin_pending_list_limit = 256);

CREATE TABLE webhooks (
    id {id},
    url TEXT NOT NULL,
    secret TEXT NOT NULL,
    last_error TEXT,
    created_at BIGINT NOT NULL
);

CREATE TABLE deliveries (
    id {id},
    webhook_id BIGINT NOT NULL REFERENCES webhooks (id) ON DELETE CASCADE,
    message_id TEXT NOT NULL,
    attempts INTEGER NOT NULL,
    next_attempt_at BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX deliveries_due ON deliveries (webhook_id, next_attempt_at, id);

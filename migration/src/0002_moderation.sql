CREATE TABLE blocked_hosts (
    id {id},
    host {key} NOT NULL UNIQUE,
    created_at BIGINT NOT NULL
);

CREATE TABLE abuse_reports (
    id {id},
    link_id BIGINT NOT NULL REFERENCES links (id),
    reason TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    resolved_at BIGINT
);
CREATE INDEX abuse_reports_open ON abuse_reports (id) WHERE resolved_at IS NULL;

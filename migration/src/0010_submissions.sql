CREATE TABLE submissions (
    id {key} PRIMARY KEY,
    created_at BIGINT NOT NULL,
    outcome TEXT
);

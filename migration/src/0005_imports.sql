CREATE TABLE imports (
    source {key} PRIMARY KEY,
    article_id BIGINT NOT NULL REFERENCES articles (id),
    fingerprint TEXT NOT NULL
);

CREATE TABLE announcements (
    subject {key} NOT NULL,
    subject_id BIGINT NOT NULL,
    after_id BIGINT NOT NULL,
    due_at BIGINT NOT NULL,
    PRIMARY KEY (subject, subject_id)
) {clustered};

CREATE INDEX events_audited ON events (id) WHERE kind <> 'article.affected';

CREATE TABLE given_tags (
    article_id BIGINT PRIMARY KEY REFERENCES articles (id),
    names TEXT NOT NULL
);

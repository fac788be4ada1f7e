{rebuild links} (
    id {id},
    code {key} NOT NULL,
    folded_code {key},
    destination TEXT,
    article_id BIGINT REFERENCES articles (id),
    query TEXT,
    label {key},
    active BOOLEAN NOT NULL,
    locked BOOLEAN NOT NULL,
    expires_at BIGINT,
    earlier_clicks BIGINT NOT NULL,
    created_by BIGINT NOT NULL REFERENCES accounts (id),
    created_at BIGINT NOT NULL,
    pointed_by BIGINT NOT NULL REFERENCES accounts (id),
    pointed_at BIGINT NOT NULL,
    lower_code {key} NOT NULL DEFAULT '',
    imported BOOLEAN NOT NULL DEFAULT FALSE,
    CHECK ((destination IS NULL) <> (article_id IS NULL))
);
{postgres} ALTER TABLE links DROP CONSTRAINT links_code_key, DROP CONSTRAINT links_folded_code_key, DROP COLUMN folded_label;
ALTER TABLE links ADD COLUMN domain {key} NOT NULL DEFAULT '';
ALTER TABLE links ADD COLUMN campaign {key};
ALTER TABLE links ADD COLUMN campaign_key {key};
ALTER TABLE links ADD COLUMN forward_utm BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE links ADD COLUMN folded_words {key};
CREATE UNIQUE INDEX links_by_code ON links (code, domain);
CREATE UNIQUE INDEX links_by_custom_code ON links (folded_code, domain) WHERE folded_code IS NOT NULL;
CREATE INDEX links_by_campaign ON links (campaign_key, created_at, id) WHERE campaign_key IS NOT NULL;
CREATE INDEX links_by_domain ON links (domain, created_at, id) WHERE domain <> '';
CREATE INDEX links_inactive ON links (created_at, id) WHERE NOT active;
DELETE FROM derived_versions WHERE name = 'folded copies';

CREATE TABLE link_sources (
    link_id BIGINT NOT NULL REFERENCES links (id),
    dimension {key} NOT NULL,
    day BIGINT NOT NULL,
    value {key} NOT NULL,
    clicks BIGINT NOT NULL,
    PRIMARY KEY (link_id, dimension, day, value)
) {clustered};

ALTER TABLE abuse_reports ADD COLUMN destination TEXT;
CREATE INDEX abuse_reports_by_link ON abuse_reports (link_id, id);

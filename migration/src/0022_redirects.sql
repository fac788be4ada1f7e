ALTER TABLE redirects ADD COLUMN permanent BOOLEAN NOT NULL DEFAULT TRUE;

DROP INDEX redirects_by_lookup;
ALTER TABLE redirects DROP COLUMN lookup_key;

CREATE TABLE redirect_stems (
    key BIGINT PRIMARY KEY
) {clustered};

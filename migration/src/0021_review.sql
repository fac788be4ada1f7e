ALTER TABLE accounts ADD COLUMN translates_only BOOLEAN NOT NULL DEFAULT FALSE;

ALTER TABLE staged_translations ADD COLUMN editor_key_id BIGINT;
ALTER TABLE staged_translations ADD COLUMN scheduled_by_key_id BIGINT;

ALTER TABLE tasks ADD COLUMN requested_by BIGINT REFERENCES accounts (id);
ALTER TABLE tasks ADD COLUMN request_note TEXT;
ALTER TABLE tasks ADD COLUMN submitted_by BIGINT REFERENCES accounts (id);
UPDATE tasks SET requested_by = by_id, request_note = note WHERE state = 'requested';
UPDATE tasks SET submitted_by = by_id WHERE state = 'submitted';

ALTER TABLE articles ADD COLUMN expires_at BIGINT;
CREATE INDEX articles_by_expiry ON articles (expires_at) WHERE expires_at IS NOT NULL;

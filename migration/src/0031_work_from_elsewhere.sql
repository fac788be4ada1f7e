ALTER TABLE staged_translations ADD COLUMN by_machine BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE staged_translations ADD COLUMN key_name TEXT;

ALTER TABLE tasks ADD COLUMN machine_job TEXT;
ALTER TABLE tasks ADD COLUMN attempts INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tasks ADD COLUMN next_attempt_at BIGINT;
CREATE INDEX tasks_for_the_machine ON tasks (next_attempt_at) WHERE next_attempt_at IS NOT NULL;

-- Two files that differ only in their metadata have one digest once they are cleaned.
{rebuild media} (
    id {id},
    key {key} NOT NULL UNIQUE,
    digest {key},
    name TEXT NOT NULL,
    folded_name TEXT,
    content_type {key} NOT NULL,
    bytes BIGINT NOT NULL,
    width INTEGER,
    height INTEGER,
    is_resizable BOOLEAN NOT NULL,
    uploader_id BIGINT NOT NULL REFERENCES accounts (id),
    created_at BIGINT NOT NULL
);
{postgres} ALTER TABLE media DROP CONSTRAINT media_digest_key;
CREATE INDEX media_by_digest ON media (digest);

ALTER TABLE media ADD COLUMN is_cleaned BOOLEAN NOT NULL DEFAULT TRUE;
UPDATE media SET is_cleaned = FALSE WHERE content_type NOT IN ('application/pdf', 'audio/mpeg');

-- Backups leave this table out, so a restored database gets an id of its own.
ALTER TABLE state ADD COLUMN database_id TEXT NOT NULL DEFAULT '';
ALTER TABLE state ADD COLUMN is_restored BOOLEAN NOT NULL DEFAULT FALSE;
{sqlite} UPDATE state SET database_id = lower(hex(randomblob(16)));
{postgres} UPDATE state SET database_id = md5(random()::text || clock_timestamp()::text);

-- Caches read the log itself.
ALTER TABLE state DROP COLUMN links;

CREATE INDEX articles_at_work ON articles (updated_at, id) WHERE status <> 'deleted';

ALTER TABLE links ADD COLUMN lower_code {key} NOT NULL DEFAULT '';
ALTER TABLE links ADD COLUMN imported BOOLEAN NOT NULL DEFAULT FALSE;
-- Codes were ASCII. An imported one that could have been drawn here, and had no clicks, cannot be told apart.
UPDATE links SET lower_code = lower(code), imported = folded_code IS NULL AND (
    earlier_clicks > 0 OR length(code) <> 7
    OR replace(replace(replace(replace(replace(replace(replace(replace(code, 'l', ''), 'I', ''), 'o', ''), 'O', ''), '0', ''), '1', ''), '-', ''), '_', '') <> code
);
CREATE INDEX links_by_lower_code ON links (lower_code);

-- Without statistics, SQLite takes `status = 'published'` to match ten rows, and walks all articles to find twenty
-- by id. These fixed ones describe a large site, so that plans are the same at any size. Each is an index's rows,
-- then the rows that share its first column, its first two, and so on.
{sqlite} ANALYZE sqlite_schema;
{sqlite} INSERT INTO sqlite_stat1 (tbl, idx, stat) VALUES
{sqlite}     ('articles', 'articles_by_date', '1000000 500000 1 1'),
{sqlite}     ('articles', 'articles_by_update', '1000000 500000 1 1'),
{sqlite}     ('articles', 'articles_by_author', '1000000 10000 5000 1 1'),
{sqlite}     ('translations', 'translations_live', '1000000 100000 1 1'),
{sqlite}     ('translations', 'translations_outdated', '100000 10000 1');
{sqlite} ANALYZE sqlite_schema;

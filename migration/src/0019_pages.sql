-- A site has few pages among many posts.
CREATE INDEX articles_pages ON articles (status, sort_at, id) WHERE kind = 'page';

CREATE TABLE disk_probes (
    id BIGINT PRIMARY KEY,
    filler TEXT NOT NULL
);

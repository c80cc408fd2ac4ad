-- The values that a model wrote into the profile's file, each known by a digest of its field and itself.
CREATE TABLE profile_lines (
    id     {{.ID}},
    digest TEXT NOT NULL UNIQUE,
    label  BIGINT NOT NULL
);

-- The PostgreSQL tables whose files may still hold deleted rows. It stays empty on SQLite.
CREATE TABLE unscrubbed (
    name   TEXT PRIMARY KEY,
    due_at BIGINT NOT NULL DEFAULT 0
);
{{if .Postgres}}
INSERT INTO unscrubbed (name) SELECT tablename FROM pg_tables
WHERE schemaname = current_schema() AND tablename <> 'unscrubbed' AND EXISTS (SELECT 1 FROM people);
{{end}}

-- Times are Unix milliseconds, and 0 means never. A row's audience is in its
-- visibility and owner_id columns.

CREATE TABLE sources (
    id          {{.ID}},
    digest      TEXT NOT NULL UNIQUE,
    kind        TEXT NOT NULL,
    origin      TEXT NOT NULL,
    version     BIGINT NOT NULL,
    title       TEXT NOT NULL,
    location    TEXT NOT NULL,
    url         TEXT NOT NULL,
    body        TEXT NOT NULL,
    data        TEXT NOT NULL,
    dated_at    BIGINT NOT NULL,
    tainted     BOOLEAN NOT NULL,
    superseded  BOOLEAN NOT NULL DEFAULT FALSE,
    deleted     BOOLEAN NOT NULL DEFAULT FALSE,
    visibility  TEXT NOT NULL,
    owner_id    BIGINT NOT NULL
);
CREATE INDEX sources_origin ON sources (origin);

CREATE TABLE audit_log (
    id          {{.ID}},
    at          BIGINT NOT NULL,
    event_type  TEXT NOT NULL,
    session_id  TEXT NOT NULL,
    turn_id     TEXT NOT NULL,
    actor       TEXT NOT NULL,
    summary     TEXT NOT NULL,
    details     TEXT NOT NULL,
    visibility  TEXT NOT NULL,
    owner_id    BIGINT NOT NULL
);
CREATE INDEX audit_log_session ON audit_log (session_id, id);
CREATE INDEX audit_log_type ON audit_log (event_type, id);

{{if .Postgres}}
CREATE FUNCTION audit_log_refuse() RETURNS trigger LANGUAGE plpgsql AS
    $$ BEGIN RAISE EXCEPTION 'the audit log is append-only'; END $$;
CREATE TRIGGER audit_log_append_only BEFORE UPDATE OR DELETE ON audit_log
    FOR EACH ROW EXECUTE FUNCTION audit_log_refuse();
{{else}}
CREATE TRIGGER audit_log_no_update BEFORE UPDATE ON audit_log
    BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
CREATE TRIGGER audit_log_no_delete BEFORE DELETE ON audit_log
    BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
{{end}}

-- One row for each running process, renewed while it lives.
CREATE TABLE replicas (
    id      TEXT PRIMARY KEY,
    seen_at BIGINT NOT NULL
);

-- Work that exactly one replica may do, and which one does it.
CREATE TABLE duties (
    name       TEXT PRIMARY KEY,
    replica_id TEXT NOT NULL
);

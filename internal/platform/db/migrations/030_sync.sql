-- Its file is no longer in the source that it was synced from.
ALTER TABLE documents ADD COLUMN gone BOOLEAN NOT NULL DEFAULT FALSE;
-- The name that a version arrived under, if it has been renamed since. Stored queries still use it.
ALTER TABLE document_versions ADD COLUMN first_name TEXT NOT NULL DEFAULT '';

-- How the runs of each source in the settings have gone. place and setup are digests of its settings.
CREATE TABLE sync_sources (
    name         TEXT PRIMARY KEY,
    place        TEXT NOT NULL DEFAULT '',
    setup        TEXT NOT NULL DEFAULT '',
    asked        BIGINT NOT NULL DEFAULT 0,
    answered     BIGINT NOT NULL DEFAULT 0,
    running      BOOLEAN NOT NULL DEFAULT FALSE,
    ran_at       BIGINT,
    succeeded_at BIGINT,
    next_at      BIGINT,
    failures     BIGINT NOT NULL DEFAULT 0,
    problem      TEXT NOT NULL DEFAULT '',
    outcome      TEXT NOT NULL DEFAULT '{}'
);

-- A row outlives its document, so that a deleted file is not brought back by the next run.
CREATE TABLE sync_files (
    source      TEXT NOT NULL,
    file        TEXT NOT NULL,
    trace       TEXT NOT NULL,
    path        TEXT NOT NULL,
    stamp       TEXT NOT NULL,
    digest      TEXT NOT NULL,
    document_id BIGINT REFERENCES documents (id) ON DELETE SET NULL,
    version     BIGINT NOT NULL,
    name        TEXT NOT NULL,
    label       BIGINT NOT NULL,
    gone        BOOLEAN NOT NULL,
    skipped     TEXT NOT NULL,
    booked      TEXT NOT NULL,
    entry       TEXT NOT NULL,
    PRIMARY KEY (source, file)
);
CREATE INDEX sync_files_document ON sync_files (document_id);

-- What a source keeps for itself between runs, such as the invoices that it has read.
CREATE TABLE sync_memos (
    source  TEXT NOT NULL,
    name    TEXT NOT NULL,
    content TEXT NOT NULL,
    PRIMARY KEY (source, name)
);

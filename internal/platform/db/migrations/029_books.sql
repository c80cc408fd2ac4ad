-- What was recognised in a version of a document, and whether it is the company's books.
-- The numbers are worked out from these rows when they are read, and are not stored.
CREATE TABLE book_files (
    version_id BIGINT PRIMARY KEY REFERENCES document_versions (id) ON DELETE CASCADE,
    -- actual or budget; none if a person has said that it is neither; empty if nobody has said.
    role       TEXT NOT NULL,
    entity     TEXT NOT NULL,
    currency   TEXT NOT NULL,
    summary    TEXT NOT NULL,
    -- It has been compared with the earlier versions that are books.
    compared   BOOLEAN NOT NULL,
    content    {{.Blob}}
);

-- What people add to the books: typed values, rates, definitions, mappings, rules and sharing.
CREATE TABLE book_entries (
    id         {{.ID}},
    kind       TEXT NOT NULL,
    subject    TEXT NOT NULL,
    body       TEXT NOT NULL,
    author     TEXT NOT NULL,
    label      BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);

-- What a saved query gave on one file.
CREATE TABLE book_answers (
    entry_id   BIGINT NOT NULL REFERENCES book_entries (id) ON DELETE CASCADE,
    version_id BIGINT NOT NULL REFERENCES document_versions (id) ON DELETE CASCADE,
    answer     TEXT NOT NULL,
    PRIMARY KEY (entry_id, version_id)
);
CREATE INDEX book_answers_version ON book_answers (version_id);

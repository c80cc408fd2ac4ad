-- A document's name, label and version are those of its current version.
-- Names are not unique: two people who cannot see each other's file may share one.
CREATE TABLE documents (
    id         {{.ID}},
    name_key   TEXT NOT NULL,
    family     TEXT NOT NULL,
    domain     TEXT NOT NULL,
    version    BIGINT NOT NULL
);
CREATE INDEX documents_name ON documents (name_key);
CREATE INDEX documents_family ON documents (family);

-- Each version has its own label, so sharing a document does not share its history.
CREATE TABLE document_versions (
    id          {{.ID}},
    document_id BIGINT NOT NULL REFERENCES documents (id) ON DELETE CASCADE,
    version     BIGINT NOT NULL,
    name        TEXT NOT NULL,
    format      TEXT NOT NULL,
    size        BIGINT NOT NULL,
    digest      TEXT NOT NULL,
    pages       BIGINT NOT NULL,
    paged       BOOLEAN NOT NULL,
    reviewed    BOOLEAN NOT NULL,
    passages    BIGINT NOT NULL,
    notices     TEXT NOT NULL,
    tainted     BOOLEAN NOT NULL,
    visibility  TEXT NOT NULL,
    owner_id    BIGINT NOT NULL,
    dated_at    BIGINT NOT NULL,
    UNIQUE (document_id, version)
);

CREATE TABLE document_originals (
    version_id BIGINT PRIMARY KEY REFERENCES document_versions (id) ON DELETE CASCADE,
    content    {{.Blob}} NOT NULL
);

-- A version's text, as the JSON parts of each page. The review pages hold tracked changes and comments.
CREATE TABLE document_pages (
    version_id BIGINT NOT NULL REFERENCES document_versions (id) ON DELETE CASCADE,
    review     BOOLEAN NOT NULL,
    page       BIGINT NOT NULL,
    parts      TEXT NOT NULL,
    PRIMARY KEY (version_id, review, page)
);

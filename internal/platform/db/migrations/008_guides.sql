-- The library: shipped guides, the company's own, and outside texts. shipped is
-- the digest of the release's text, or empty. A deleted shipped guide keeps its
-- row, so that seeding does not bring it back.
CREATE TABLE guides (
    id            TEXT PRIMARY KEY,
    content_type  TEXT NOT NULL,
    domain        TEXT NOT NULL,
    filename      TEXT NOT NULL,
    shipped       TEXT NOT NULL,
    edited        BOOLEAN NOT NULL,
    deleted       BOOLEAN NOT NULL,
    version       BIGINT NOT NULL,
    status        TEXT NOT NULL,
    priority      TEXT NOT NULL,
    notes         TEXT NOT NULL,
    credit        TEXT NOT NULL,
    passages      BIGINT NOT NULL,
    reviewed_at   BIGINT NOT NULL,
    registered_at BIGINT NOT NULL,
    modified_at   BIGINT NOT NULL,
    content       TEXT NOT NULL
);

CREATE TABLE guide_corrections (
    id         {{.ID}},
    guide_id   TEXT NOT NULL,
    correction TEXT NOT NULL,
    active     BOOLEAN NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX guide_corrections_guide ON guide_corrections (guide_id, id);

-- The digest of all the guides of the release that last seeded the library.
CREATE TABLE guide_seed (digest TEXT NOT NULL);

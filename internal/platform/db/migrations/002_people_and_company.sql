CREATE TABLE people (
    id          {{.ID}},
    name        TEXT NOT NULL,
    role        TEXT NOT NULL,
    handle      TEXT NOT NULL,              -- the person's key under "users" in the settings
    details     TEXT NOT NULL,
    synced      TEXT NOT NULL DEFAULT '',   -- what the settings last said of them
    archived    BOOLEAN NOT NULL,
    created_at  BIGINT NOT NULL,
    updated_at  BIGINT NOT NULL
);
CREATE UNIQUE INDEX people_owner ON people (role) WHERE role = 'owner';
CREATE UNIQUE INDEX people_handle ON people (handle) WHERE handle <> '';

-- The addresses and chat ids of everyone who is not archived.
CREATE TABLE identities (
    channel      TEXT NOT NULL,
    external_id  TEXT NOT NULL,
    person_id    BIGINT NOT NULL REFERENCES people (id),
    PRIMARY KEY (channel, external_id)
);
CREATE INDEX identities_person ON identities (person_id);

CREATE TABLE tokens (
    id          {{.ID}},
    person_id   BIGINT NOT NULL REFERENCES people (id),
    kind        TEXT NOT NULL,
    name        TEXT NOT NULL,
    digest      TEXT NOT NULL UNIQUE,   -- SHA-256; the token itself is never stored
    created_at  BIGINT NOT NULL,
    expires_at  BIGINT NOT NULL
);
CREATE INDEX tokens_person ON tokens (person_id);

CREATE TABLE workspace (
    id        INTEGER PRIMARY KEY CHECK (id = 1),
    settings  TEXT NOT NULL
);

CREATE TABLE departments (
    slug        TEXT PRIMARY KEY,
    config      TEXT NOT NULL,
    headcount   BIGINT,
    budget_usd  DOUBLE PRECISION,
    updated_at  BIGINT NOT NULL
);

CREATE TABLE goals (
    id               {{.ID}},
    department_slug  TEXT NOT NULL REFERENCES departments (slug) ON DELETE CASCADE,
    details          TEXT NOT NULL,
    created_at       BIGINT NOT NULL,
    updated_at       BIGINT NOT NULL,
    visibility       TEXT NOT NULL,
    owner_id         BIGINT NOT NULL
);
CREATE INDEX goals_department ON goals (department_slug);

-- One row for each searchable passage. terms holds the hashes of its words in
-- order, and vector its quantised embedding by the model named beside it.
CREATE TABLE search_passages (
    id          {{.ID}},
    kind        TEXT NOT NULL,
    origin      TEXT NOT NULL,
    ref         TEXT NOT NULL,
    domain      TEXT NOT NULL,
    visibility  TEXT NOT NULL,
    owner_id    BIGINT NOT NULL,
    version     BIGINT NOT NULL,
    dated_at    BIGINT NOT NULL,
    tainted     BOOLEAN NOT NULL,
    boost       DOUBLE PRECISION NOT NULL,
    terms       {{.Blob}} NOT NULL,
    model       TEXT NOT NULL DEFAULT '',
    vector      {{.Blob}},
    title       TEXT NOT NULL,
    location    TEXT NOT NULL,
    context     TEXT NOT NULL,
    body        TEXT NOT NULL
);
CREATE INDEX search_passages_origin ON search_passages (origin, id);
CREATE INDEX search_passages_kind ON search_passages (kind, id);
CREATE INDEX search_passages_model ON search_passages (model, id);

-- The ids of the passages that each recent transaction touched, numbered for each
-- kind in commit order without gaps. Each process keeps its copy current from these.
CREATE TABLE search_changes (
    kind     TEXT NOT NULL,
    revision BIGINT NOT NULL,
    passages TEXT NOT NULL,
    PRIMARY KEY (kind, revision)
);

-- A deliverable is a document that is meant to be passed on. That of a workflow has its run's id.
CREATE TABLE deliverables (
    id            TEXT PRIMARY KEY,
    title         TEXT NOT NULL,
    workflow      TEXT NOT NULL,    -- the workflow that wrote it, or empty
    follows_id    TEXT NOT NULL,    -- the deliverable of the period before, or empty
    author_id     BIGINT NOT NULL,
    spend_scope   TEXT NOT NULL,    -- what its model calls are charged to
    revision_turn BIGINT NOT NULL,  -- the turn of its latest revision, or 0
    disclosure    TEXT NOT NULL,    -- JSON: the evidence that is withheld, and the rows that are included
    accepted      TEXT NOT NULL,    -- JSON: the obstacles that a person has confirmed
    label         BIGINT NOT NULL,
    created_at    BIGINT NOT NULL,
    updated_at    BIGINT NOT NULL
);

CREATE TABLE deliverable_versions (
    deliverable_id TEXT NOT NULL REFERENCES deliverables (id) ON DELETE CASCADE,
    version        BIGINT NOT NULL,
    body           TEXT NOT NULL,
    author_notes   TEXT NOT NULL,
    note           TEXT NOT NULL,   -- who or what made it
    turn_id        BIGINT NOT NULL, -- the revision that made it, or 0
    basis          TEXT NOT NULL,   -- JSON: what its figures may be traced to
    report         TEXT NOT NULL,   -- JSON: the figure check; empty until it has been made
    created_at     BIGINT NOT NULL,
    PRIMARY KEY (deliverable_id, version)
);

-- An edition is a version as it was handed out, by a link or in a message.
CREATE TABLE deliverable_editions (
    id             TEXT PRIMARY KEY,
    deliverable_id TEXT NOT NULL REFERENCES deliverables (id) ON DELETE CASCADE,
    version        BIGINT NOT NULL,
    person_id      BIGINT NOT NULL, -- who handed it out
    disclosure     TEXT NOT NULL,
    audiences      TEXT NOT NULL,   -- JSON: the label that each record behind its evidence had then
    created_at     BIGINT NOT NULL
);
CREATE INDEX deliverable_editions_deliverable ON deliverable_editions (deliverable_id);

CREATE TABLE deliverable_links (
    id         {{.ID}},
    digest     TEXT NOT NULL UNIQUE, -- of the secret in its address
    edition_id TEXT NOT NULL REFERENCES deliverable_editions (id) ON DELETE CASCADE,
    name       TEXT NOT NULL,        -- whom it is for
    revoked    BOOLEAN NOT NULL,
    openings   BIGINT NOT NULL,
    opened_at  BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX deliverable_links_edition ON deliverable_links (edition_id);

-- A sending is stored before it is approved, so that what is approved is what goes.
CREATE TABLE deliverable_sendings (
    id         TEXT PRIMARY KEY,
    edition_id TEXT NOT NULL REFERENCES deliverable_editions (id) ON DELETE CASCADE,
    list_name  TEXT NOT NULL,
    format     TEXT NOT NULL,
    note       TEXT NOT NULL,
    recipients TEXT NOT NULL,  -- JSON
    held       BOOLEAN NOT NULL, -- an agent asked for it, so it is approved as a held call
    sent_at    BIGINT NOT NULL  -- 0 until it is approved
);
CREATE INDEX deliverable_sendings_edition ON deliverable_sendings (edition_id);

CREATE TABLE contact_lists (
    id      {{.ID}},
    folded  TEXT NOT NULL UNIQUE, -- its name in lower case
    name    TEXT NOT NULL,
    members TEXT NOT NULL         -- JSON: people's ids
);

-- The company's look, in at most one row.
CREATE TABLE deliverable_look (
    id     BIGINT PRIMARY KEY,
    colour TEXT NOT NULL,
    paper  TEXT NOT NULL,
    logo   {{.Blob}}
);

INSERT INTO deliverables (id, title, workflow, follows_id, author_id, spend_scope, revision_turn, disclosure, accepted,
    label, created_at, updated_at)
SELECT r.id, r.title, r.workflow, '',
    COALESCE({{if .Postgres}}CAST(CAST(r.origin AS JSON) ->> 'person_id' AS BIGINT){{else}}json_extract(r.origin, '$.person_id'){{end}}, 0),
    'this run (' || r.id || ')', 0, '{}', '[]', r.label, d.began, d.ended
FROM workflow_runs r
JOIN (SELECT run_id, MIN(created_at) AS began, MAX(created_at) AS ended FROM workflow_documents GROUP BY run_id) d
    ON d.run_id = r.id;

-- Each version is checked again when it is next read, which binds its figures to their cells.
INSERT INTO deliverable_versions (deliverable_id, version, body, author_notes, note, turn_id, basis, report, created_at)
SELECT run_id, version, body, '', note, 0, basis, '', created_at FROM workflow_documents;

INSERT INTO lineage_nodes (ref, label, keep)
SELECT 'deliverable:' || d.id, COALESCE(run.label, d.label), TRUE
FROM deliverables d LEFT JOIN lineage_nodes run ON run.ref = 'run:' || d.id;

INSERT INTO lineage_edges (input, output, used)
SELECT 'run:' || id, 'deliverable:' || id, FALSE FROM deliverables
UNION ALL
SELECT e.input, 'deliverable:' || d.id, TRUE FROM deliverables d JOIN lineage_edges e ON e.output = 'run:' || d.id
WHERE e.used AND e.input LIKE 'source:%';

INSERT INTO lineage_holds (ref, cause, local_only, was)
SELECT 'deliverable:' || d.id, h.cause, h.local_only, h.was FROM deliverables d JOIN lineage_holds h ON h.ref = 'run:' || d.id;

DROP TABLE workflow_documents;

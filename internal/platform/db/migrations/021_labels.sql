-- Each row's audience, taint and "local only" become one column, label. Its layout is in platform/access:
-- owner << 8 | visibility << 4 | level << 2 | local only << 1 | tainted.
{{define "audience"}}owner_id * 256 + CASE visibility WHEN 'team' THEN 16 WHEN 'leadership' THEN 32 ELSE 48 END{{end}}
{{define "sealed"}}CASE visibility WHEN 'sealed' THEN 8 ELSE 0 END{{end}}
{{define "level"}}CASE WHEN visibility = 'sealed' AND level < 2 THEN 8 ELSE level * 4 END{{end}}
{{define "taint"}}CASE WHEN tainted THEN 1 ELSE 0 END{{end}}

-- A turn and its entries have their conversation's audience, at the level that they ran with.
ALTER TABLE turns ADD COLUMN label BIGINT NOT NULL DEFAULT 0;
UPDATE turns SET label = (SELECT {{template "audience"}} + {{template "level"}} FROM conversations WHERE id = conversation_id)
    + CASE WHEN outcome LIKE '%"tainted":true%' OR options LIKE '%"tainted":true%' THEN 1 ELSE 0 END,
    options = REPLACE(options, '"tainted":true', '"label":{"tainted":true}');
ALTER TABLE turns DROP COLUMN level;

ALTER TABLE entries ADD COLUMN label BIGINT NOT NULL DEFAULT 0;
UPDATE entries SET label = (SELECT {{template "audience"}} + {{template "level"}} FROM conversations WHERE id = conversation_id)
    + {{template "taint"}};
ALTER TABLE entries DROP COLUMN level;
ALTER TABLE entries DROP COLUMN tainted;

ALTER TABLE workflow_log ADD COLUMN label BIGINT NOT NULL DEFAULT 0;
UPDATE workflow_log SET label = {{template "taint"}};
ALTER TABLE workflow_log DROP COLUMN tainted;

UPDATE workflow_runs SET origin = REPLACE(origin, '"tainted":true', '"label":{"tainted":true}');
UPDATE workflow_documents SET basis = REPLACE(basis, '"tainted":true', '"label":{"tainted":true}');
UPDATE workflow_steps SET plan = REPLACE(plan, '"tainted":true', '"label":{"tainted":true}'),
    result = REPLACE(result, '"tainted":true', '"label":{"tainted":true}');

-- The person charged stays in a column of their own, to add up by.
ALTER TABLE spend ADD COLUMN label BIGINT NOT NULL DEFAULT 0;
UPDATE spend SET label = {{template "audience"}};
ALTER TABLE spend DROP COLUMN visibility;

ALTER TABLE conversations ADD COLUMN label BIGINT NOT NULL DEFAULT 0;
UPDATE conversations SET label = {{template "audience"}} + {{template "sealed"}};
ALTER TABLE conversations DROP COLUMN visibility;
ALTER TABLE conversations DROP COLUMN owner_id;

ALTER TABLE goals ADD COLUMN label BIGINT NOT NULL DEFAULT 0;
UPDATE goals SET label = {{template "audience"}} + {{template "sealed"}};
ALTER TABLE goals DROP COLUMN visibility;
ALTER TABLE goals DROP COLUMN owner_id;

ALTER TABLE outbox ADD COLUMN label BIGINT NOT NULL DEFAULT 0;
UPDATE outbox SET label = {{template "audience"}} + {{template "sealed"}};
ALTER TABLE outbox DROP COLUMN visibility;
ALTER TABLE outbox DROP COLUMN owner_id;

ALTER TABLE onboardings ADD COLUMN label BIGINT NOT NULL DEFAULT 0;
UPDATE onboardings SET label = {{template "audience"}} + {{template "sealed"}};
ALTER TABLE onboardings DROP COLUMN visibility;
ALTER TABLE onboardings DROP COLUMN owner_id;

ALTER TABLE audit_texts ADD COLUMN label BIGINT NOT NULL DEFAULT 0;
UPDATE audit_texts SET label = {{template "audience"}} + {{template "sealed"}};
ALTER TABLE audit_texts DROP COLUMN visibility;
ALTER TABLE audit_texts DROP COLUMN owner_id;

ALTER TABLE sources ADD COLUMN label BIGINT NOT NULL DEFAULT 0;
UPDATE sources SET label = {{template "audience"}} + {{template "sealed"}} + {{template "taint"}};
ALTER TABLE sources DROP COLUMN visibility;
ALTER TABLE sources DROP COLUMN owner_id;
ALTER TABLE sources DROP COLUMN tainted;

ALTER TABLE search_passages ADD COLUMN label BIGINT NOT NULL DEFAULT 0;
UPDATE search_passages SET label = {{template "audience"}} + {{template "sealed"}} + {{template "taint"}};
ALTER TABLE search_passages DROP COLUMN visibility;
ALTER TABLE search_passages DROP COLUMN owner_id;
ALTER TABLE search_passages DROP COLUMN tainted;

ALTER TABLE document_versions ADD COLUMN label BIGINT NOT NULL DEFAULT 0;
UPDATE document_versions SET label = {{template "audience"}} + {{template "sealed"}} + {{template "taint"}};
ALTER TABLE document_versions DROP COLUMN visibility;
ALTER TABLE document_versions DROP COLUMN owner_id;
ALTER TABLE document_versions DROP COLUMN tainted;

ALTER TABLE memories ADD COLUMN label BIGINT NOT NULL DEFAULT 0;
UPDATE memories SET label = {{template "audience"}} + {{template "sealed"}} + {{template "taint"}};
ALTER TABLE memories DROP COLUMN visibility;
ALTER TABLE memories DROP COLUMN owner_id;
ALTER TABLE memories DROP COLUMN tainted;

ALTER TABLE schedules ADD COLUMN label BIGINT NOT NULL DEFAULT 0;
UPDATE schedules SET label = {{template "audience"}} + {{template "sealed"}} + {{template "taint"}};
ALTER TABLE schedules DROP COLUMN visibility;
ALTER TABLE schedules DROP COLUMN owner_id;
ALTER TABLE schedules DROP COLUMN tainted;

ALTER TABLE effects ADD COLUMN label BIGINT NOT NULL DEFAULT 0;
UPDATE effects SET label = {{template "audience"}} + {{template "level"}} + {{template "taint"}};
ALTER TABLE effects DROP COLUMN visibility;
ALTER TABLE effects DROP COLUMN owner_id;
ALTER TABLE effects DROP COLUMN tainted;
ALTER TABLE effects DROP COLUMN level;

ALTER TABLE alerts ADD COLUMN label BIGINT NOT NULL DEFAULT 0;
UPDATE alerts SET label = {{template "audience"}} + {{template "level"}};
ALTER TABLE alerts DROP COLUMN visibility;
ALTER TABLE alerts DROP COLUMN owner_id;
ALTER TABLE alerts DROP COLUMN level;

ALTER TABLE workflow_runs ADD COLUMN label BIGINT NOT NULL DEFAULT 0;
UPDATE workflow_runs SET label = {{template "audience"}} + {{template "level"}};
ALTER TABLE workflow_runs DROP COLUMN visibility;
ALTER TABLE workflow_runs DROP COLUMN owner_id;
ALTER TABLE workflow_runs DROP COLUMN level;

-- The lineage graph. A reference is text such as 'memory:12' or, with a version, 'document@3:12'.
CREATE TABLE lineage_nodes (
    ref     TEXT PRIMARY KEY,
    label   BIGINT NOT NULL,                 -- its own, without what it is held to
    keep    BOOLEAN NOT NULL,                -- it outlives what it used
    shared  BOOLEAN NOT NULL DEFAULT FALSE,  -- a person chose its audience
    deleted BOOLEAN NOT NULL DEFAULT FALSE
){{if not .Postgres}} WITHOUT ROWID{{end}};

CREATE TABLE lineage_edges (
    input  TEXT NOT NULL,
    output TEXT NOT NULL,
    used   BOOLEAN NOT NULL,  -- or else only given
    PRIMARY KEY (input, output)
){{if not .Postgres}} WITHOUT ROWID{{end}};
CREATE INDEX lineage_edges_output ON lineage_edges (output);

-- A record is held within the label of a cause that it was made from, until that is as open as it was.
CREATE TABLE lineage_holds (
    ref        TEXT NOT NULL,
    cause      TEXT NOT NULL,
    local_only BOOLEAN NOT NULL,  -- or else it is the audience that is held
    was        BIGINT NOT NULL,
    PRIMARY KEY (ref, cause, local_only)
){{if not .Postgres}} WITHOUT ROWID{{end}};
CREATE INDEX lineage_holds_cause ON lineage_holds (cause);

-- Changes that have yet to be followed through the graph.
CREATE TABLE lineage_events (
    id    {{.ID}},
    event TEXT NOT NULL
);

-- So that one message of a long conversation is found without reading the others.
CREATE INDEX search_passages_ref ON search_passages (origin, ref);
CREATE INDEX outbox_turn ON outbox (turn_id) WHERE turn_id <> 0;

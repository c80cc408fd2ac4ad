-- Builds the lineage graph from what was stored. The edges that are in JSON or in text are added by buildLineage,
-- which runs first. A reference is text such as 'memory:12' or 'document@3:12'.
{{$find := "instr"}}{{if .Postgres}}{{$find = "strpos"}}{{end}}
INSERT INTO lineage_nodes (ref, label, keep)
SELECT 'document@' || version || ':' || document_id, label, FALSE FROM document_versions
UNION ALL SELECT 'conversation:' || id, label, FALSE FROM conversations
UNION ALL SELECT 'answer:' || id, label, FALSE FROM turns
UNION ALL SELECT 'approval:' || id, label, FALSE FROM effects
UNION ALL SELECT 'message:' || id, label, FALSE FROM outbox WHERE turn_id <> 0
UNION ALL SELECT 'alert:' || id, label, FALSE FROM alerts
UNION ALL SELECT 'schedule:' || id, label, TRUE FROM schedules
UNION ALL SELECT 'run:' || id, label, TRUE FROM workflow_runs;

INSERT INTO lineage_nodes (ref, label, keep, deleted) SELECT 'source:' || id, label, FALSE, deleted FROM sources;

-- A memory with another visibility than its conversation was shared by a person. Bits 4 and 5 of a label are its visibility.
INSERT INTO lineage_nodes (ref, label, keep, shared)
SELECT 'memory:' || m.id, m.label, m.kind <> 'advice', COALESCE((m.label & 48) < (c.label & 48), FALSE)
FROM memories m LEFT JOIN conversations c ON c.id = m.conversation_id;

INSERT INTO lineage_edges (input, output, used)
SELECT input, output, used FROM (
    SELECT 'conversation:' || conversation_id AS input, 'answer:' || id AS output, TRUE AS used FROM turns
    UNION ALL SELECT 'conversation:' || parent_id, 'conversation:' || id, TRUE FROM conversations WHERE parent_id <> ''
    UNION ALL SELECT DISTINCT 'run:' || owner_run, 'conversation:' || conversation_id, TRUE FROM turns
        WHERE owner_run <> '' AND conversation_id LIKE 'run~%'
    UNION ALL SELECT 'answer:' || id, 'run:' || owner_run, FALSE FROM turns WHERE owner_run <> ''

    UNION ALL SELECT 'document@' || version || ':' || substr(origin, 10), 'source:' || id, TRUE FROM sources
        WHERE origin LIKE 'document:%'
    UNION ALL SELECT 'answer:' || version, 'source:' || id, TRUE FROM sources WHERE origin LIKE 'conversation:%' AND version <> 0
    UNION ALL SELECT origin, 'source:' || id, TRUE FROM sources
        WHERE origin LIKE 'memory:%' OR (origin LIKE 'conversation:%' AND version = 0)

    UNION ALL SELECT 'conversation:' || conversation_id, 'memory:' || id, TRUE FROM memories WHERE conversation_id <> ''
    UNION ALL SELECT 'answer:' || turn_id, 'memory:' || id, kind = 'advice' FROM memories WHERE turn_id <> 0
    UNION ALL SELECT 'answer:' || turn_id, 'approval:' || id, FALSE FROM effects
    UNION ALL SELECT 'answer:' || turn_id, 'message:' || id, TRUE FROM outbox WHERE turn_id <> 0
    UNION ALL SELECT 'answer:' || MAX(t.id), 'schedule:' || s.id, FALSE
        FROM schedules s JOIN turns t ON t.conversation_id = s.origin AND t.created_at <= s.created_at GROUP BY s.id

    -- A document's event has the external id "12/3" for version 3 of document 12.
    UNION ALL SELECT 'document@' || substr(external_id, {{$find}}(external_id, '/') + 1) || ':' || substr(origin, 10), 'alert:' || id, TRUE
        FROM alerts WHERE origin LIKE 'document:%'
    UNION ALL SELECT 'conversation:' || conversation_id, 'alert:' || id, TRUE FROM alerts WHERE conversation_id IS NOT NULL
) edges WHERE TRUE ON CONFLICT DO NOTHING;

-- Only records that exist can be walked to.
DELETE FROM lineage_edges WHERE NOT EXISTS (SELECT 1 FROM lineage_nodes WHERE ref = output);

UPDATE sources SET origin = '' WHERE origin LIKE 'query:%';
DROP TABLE conversation_origins;
DROP INDEX alerts_origin;
ALTER TABLE alerts DROP COLUMN origin;
ALTER TABLE turns DROP COLUMN erased;

-- An event can be neither changed nor removed. Its text is held apart, so that it can be
-- erased or restricted together with what it repeats. The text cannot be changed either.
CREATE TABLE audit_texts (
    event_id        BIGINT PRIMARY KEY,
    conversation_id TEXT NOT NULL,
    turn            BIGINT NOT NULL,  -- 0 for none
    by_model        BOOLEAN NOT NULL, -- a model wrote it: a consultation, a tool call or a request for approval
    summary         TEXT NOT NULL,
    details         TEXT NOT NULL,
    visibility      TEXT NOT NULL,
    owner_id        BIGINT NOT NULL
);
CREATE INDEX audit_texts_turn ON audit_texts (conversation_id, turn);

-- Nobody could read the text of a withheld event, and nothing could bring it back.
INSERT INTO audit_texts (event_id, conversation_id, turn, by_model, summary, details, visibility, owner_id)
SELECT id, session_id,
    {{if .Postgres}} CASE WHEN turn_id ~ '^[0-9]{1,18}$' THEN CAST(turn_id AS BIGINT) ELSE 0 END {{else}} CAST(turn_id AS BIGINT) {{end}},
    event_type IN ('specialist_consult', 'tool_invocation', 'approval'), summary, details, visibility, owner_id
FROM audit_log WHERE id NOT IN (SELECT event_id FROM audit_withheld);

DROP TABLE audit_withheld;
ALTER TABLE audit_log DROP COLUMN summary;
ALTER TABLE audit_log DROP COLUMN details;
ALTER TABLE audit_log DROP COLUMN visibility;
ALTER TABLE audit_log DROP COLUMN owner_id;

{{if .Postgres}}
-- A dropped column stays in the table's file until that is rewritten.
CLUSTER audit_log USING audit_log_pkey;
CREATE TRIGGER audit_texts_no_update BEFORE UPDATE OF event_id, summary, details ON audit_texts
    FOR EACH ROW EXECUTE FUNCTION audit_log_refuse();
{{else}}
CREATE TRIGGER audit_texts_no_update BEFORE UPDATE OF event_id, summary, details ON audit_texts
    BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
{{end}}

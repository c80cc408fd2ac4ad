-- The work that a turn is done for, which was text such as "step:7" and a part of its conversation's id.
ALTER TABLE turns ADD COLUMN owner_kind TEXT NOT NULL DEFAULT '';
ALTER TABLE turns ADD COLUMN owner_run TEXT NOT NULL DEFAULT '';
ALTER TABLE turns ADD COLUMN owner_number BIGINT NOT NULL DEFAULT 0;

{{$find := "instr"}}{{if .Postgres}}{{$find = "strpos"}}{{end}}
UPDATE turns SET
    owner_kind = substr(ref, 1, {{$find}}(ref, ':') - 1),
    owner_number = CAST(substr(ref, {{$find}}(ref, ':') + 1) AS BIGINT)
WHERE ref LIKE '%:%' AND ref NOT LIKE 'run:%';

UPDATE turns SET owner_run = substr(conversation_id, 5, {{$find}}(substr(conversation_id, 5), '~') - 1)
WHERE conversation_id LIKE 'run~%~%';

ALTER TABLE turns DROP COLUMN ref;
CREATE INDEX turns_owner_run ON turns (owner_run) WHERE owner_run <> '';

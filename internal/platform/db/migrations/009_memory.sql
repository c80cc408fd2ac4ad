-- Decisions, initiatives, advice, commitments and notes.
CREATE TABLE memories (
    id               {{.ID}},
    kind             TEXT NOT NULL,
    digest           TEXT NOT NULL,    -- equal for two that are the same thing
    agent            TEXT NOT NULL,
    domain           TEXT NOT NULL,
    department       TEXT NOT NULL,
    title            TEXT NOT NULL,
    summary          TEXT NOT NULL,
    rationale        TEXT NOT NULL,
    outcome          TEXT NOT NULL,
    tags             TEXT NOT NULL,
    status           TEXT NOT NULL,
    quote            TEXT NOT NULL,
    assignee         TEXT NOT NULL,
    assignee_id      BIGINT NOT NULL,
    due_at           BIGINT NOT NULL,  -- of a commitment, or of a decision's review
    supersedes       BIGINT NOT NULL,
    person_id        BIGINT NOT NULL,  -- who said it
    conversation_id  TEXT NOT NULL,
    turn_id          BIGINT NOT NULL,
    tainted          BOOLEAN NOT NULL,
    version          BIGINT NOT NULL,
    created_at       BIGINT NOT NULL,
    updated_at       BIGINT NOT NULL,
    visibility       TEXT NOT NULL,
    owner_id         BIGINT NOT NULL
);
CREATE INDEX memories_kind ON memories (kind, created_at, id);
CREATE INDEX memories_digest ON memories (digest);
CREATE INDEX memories_supersedes ON memories (supersedes);
CREATE INDEX memories_turn ON memories (turn_id);

ALTER TABLE conversations ADD COLUMN cleared_after BIGINT NOT NULL DEFAULT 0;
ALTER TABLE conversations ADD COLUMN revocations INTEGER NOT NULL DEFAULT 0;
ALTER TABLE turns ADD COLUMN withdrawn BOOLEAN NOT NULL DEFAULT FALSE;
-- A source that the turn held was deleted, so what the model saw of it is blank.
ALTER TABLE turns ADD COLUMN erased BOOLEAN NOT NULL DEFAULT FALSE;
-- The turn has been read for memories.
ALTER TABLE turns ADD COLUMN remembered BOOLEAN NOT NULL DEFAULT FALSE;

-- Audit events that repeat something since deleted or restricted. The log itself cannot be changed.
CREATE TABLE audit_withheld (
    event_id BIGINT PRIMARY KEY
);

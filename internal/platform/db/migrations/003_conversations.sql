CREATE TABLE conversations (
    id             TEXT PRIMARY KEY,
    kind           TEXT NOT NULL,
    agent          TEXT NOT NULL,
    title          TEXT NOT NULL,
    address        TEXT NOT NULL,               -- what a channel finds it by, until it is archived
    parent_id      TEXT NOT NULL,               -- of a consultation
    person_id      BIGINT NOT NULL,             -- whose clearance it has; 0 for a room
    room_level     INTEGER NOT NULL,            -- a room's clearance
    active_turn    BIGINT NOT NULL DEFAULT 0,   -- the turn that has a job
    fence          BIGINT NOT NULL DEFAULT 0,   -- raised by each process that takes up that turn
    start_id       BIGINT NOT NULL DEFAULT 0,   -- the first entry that prompts hold
    summary_id     BIGINT NOT NULL DEFAULT 0,   -- the entry that stands for those before it
    thinking_from  BIGINT NOT NULL DEFAULT 0,   -- earlier entries lose their thinking
    fresh_after    BIGINT NOT NULL DEFAULT 0,   -- turns after this one begin with an empty prompt
    prefix         TEXT NOT NULL DEFAULT '',
    prompt_tokens  BIGINT NOT NULL DEFAULT 0,   -- as the model last counted them, with its reply
    propose_only   BOOLEAN NOT NULL DEFAULT FALSE,
    message_count  BIGINT NOT NULL DEFAULT 0,
    created_at     BIGINT NOT NULL,
    updated_at     BIGINT NOT NULL,
    archived_at    BIGINT NOT NULL DEFAULT 0,
    visibility     TEXT NOT NULL,
    owner_id       BIGINT NOT NULL
);
CREATE UNIQUE INDEX conversations_address ON conversations (address) WHERE address <> '' AND archived_at = 0;
CREATE INDEX conversations_recent ON conversations (person_id, kind, updated_at);
CREATE INDEX conversations_parent ON conversations (parent_id) WHERE parent_id <> '';

-- One input and what came of it.
CREATE TABLE turns (
    id               {{.ID}},
    conversation_id  TEXT NOT NULL REFERENCES conversations (id) ON DELETE CASCADE,
    dedupe_key       TEXT NOT NULL,
    person_id        BIGINT NOT NULL,
    cause            TEXT NOT NULL,
    ref              TEXT NOT NULL,
    reply_to         TEXT NOT NULL,
    input            TEXT NOT NULL,
    options          TEXT NOT NULL,
    unattended       BOOLEAN NOT NULL,
    status           TEXT NOT NULL,
    stop_requested   BOOLEAN NOT NULL DEFAULT FALSE,
    attempts         INTEGER NOT NULL DEFAULT 0,
    prefix           TEXT NOT NULL DEFAULT '',
    level            INTEGER NOT NULL DEFAULT 0,  -- the clearance that it ran with
    answer           TEXT NOT NULL DEFAULT '',
    outcome          TEXT NOT NULL DEFAULT '',
    feedback         TEXT NOT NULL DEFAULT '',
    feedback_note    TEXT NOT NULL DEFAULT '',
    created_at       BIGINT NOT NULL,
    finished_at      BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX turns_conversation ON turns (conversation_id, id);
CREATE INDEX turns_open ON turns (conversation_id, id) WHERE finished_at = 0;
CREATE UNIQUE INDEX turns_dedupe ON turns (dedupe_key) WHERE dedupe_key <> '';

-- The transcript, which is also the journal that a turn resumes from.
CREATE TABLE entries (
    id               {{.ID}},
    conversation_id  TEXT NOT NULL REFERENCES conversations (id) ON DELETE CASCADE,
    turn_id          BIGINT NOT NULL,
    kind             TEXT NOT NULL,
    message          TEXT NOT NULL,
    sources          TEXT NOT NULL,
    level            INTEGER NOT NULL,
    tainted          BOOLEAN NOT NULL
);
CREATE INDEX entries_conversation ON entries (conversation_id, id);

-- Which conversations hold a copy of something, and since which turn.
CREATE TABLE conversation_origins (
    origin           TEXT NOT NULL,
    conversation_id  TEXT NOT NULL REFERENCES conversations (id) ON DELETE CASCADE,
    first_turn       BIGINT NOT NULL,
    PRIMARY KEY (conversation_id, origin)
);
CREATE INDEX conversation_origins_origin ON conversation_origins (origin);

-- The system text and tools that turns began with.
CREATE TABLE prefixes (
    digest  TEXT PRIMARY KEY,
    body    TEXT NOT NULL
);

-- The ledger: every call that changes something or waits for approval.
CREATE TABLE effects (
    id               {{.ID}},
    call_id          TEXT NOT NULL UNIQUE,
    conversation_id  TEXT NOT NULL REFERENCES conversations (id) ON DELETE CASCADE,
    turn_id          BIGINT NOT NULL,
    agent            TEXT NOT NULL,
    person_id        BIGINT NOT NULL,
    tool             TEXT NOT NULL,
    input            TEXT NOT NULL,
    summary          TEXT NOT NULL,
    reason           TEXT NOT NULL,   -- why it needs approval; empty if it does not
    grant_scope      TEXT NOT NULL,
    tainted          BOOLEAN NOT NULL,
    level            INTEGER NOT NULL,
    status           TEXT NOT NULL,
    decided_by       BIGINT NOT NULL DEFAULT 0,
    created_at       BIGINT NOT NULL,
    expires_at       BIGINT NOT NULL,
    visibility       TEXT NOT NULL,
    owner_id         BIGINT NOT NULL
);
CREATE INDEX effects_conversation ON effects (conversation_id, turn_id);
CREATE INDEX effects_held ON effects (expires_at) WHERE status = 'held';

-- What a person has allowed "always".
CREATE TABLE grants (
    id          {{.ID}},
    person_id   BIGINT NOT NULL,
    agent       TEXT NOT NULL,
    tool        TEXT NOT NULL,
    scope       TEXT NOT NULL,
    created_at  BIGINT NOT NULL,
    UNIQUE (person_id, agent, tool, scope)
);

-- A row here pauses all unattended work.
CREATE TABLE pauses (
    person_id  BIGINT PRIMARY KEY,
    since      BIGINT NOT NULL
);

CREATE TABLE outbox (
    id               {{.ID}},
    dedupe_key       TEXT NOT NULL,
    destination      TEXT NOT NULL,
    conversation_id  TEXT NOT NULL,
    turn_id          BIGINT NOT NULL,
    body             TEXT NOT NULL,
    status           TEXT NOT NULL,
    attempts         INTEGER NOT NULL DEFAULT 0,
    parts_sent       INTEGER NOT NULL DEFAULT 0,
    next_at          BIGINT NOT NULL,
    error            TEXT NOT NULL DEFAULT '',
    created_at       BIGINT NOT NULL,
    visibility       TEXT NOT NULL,
    owner_id         BIGINT NOT NULL
);
CREATE UNIQUE INDEX outbox_dedupe ON outbox (dedupe_key) WHERE dedupe_key <> '';
CREATE INDEX outbox_status ON outbox (status, id);
CREATE INDEX outbox_destination ON outbox (destination, id);

-- An event, and the alert that triage made of it.
CREATE TABLE alerts (
    id                {{.ID}},
    event_key         TEXT NOT NULL UNIQUE,   -- against duplicates
    source            TEXT NOT NULL,
    external_id       TEXT NOT NULL,
    sender            TEXT NOT NULL,
    subject           TEXT NOT NULL,
    event_text        TEXT NOT NULL,
    passing           BOOLEAN NOT NULL,       -- the original is stored elsewhere
    author_id         BIGINT NOT NULL,
    origin            TEXT NOT NULL,
    conversation_id   TEXT REFERENCES conversations (id) ON DELETE CASCADE,
    status            TEXT NOT NULL,
    due_at            BIGINT NOT NULL,        -- for triage
    triaged_at        BIGINT NOT NULL DEFAULT 0,
    level             INTEGER NOT NULL DEFAULT 0,   -- the clearance that triage had
    untriaged         BOOLEAN NOT NULL DEFAULT FALSE,
    reason            TEXT NOT NULL DEFAULT '',
    severity          TEXT NOT NULL DEFAULT 'medium',
    headline          TEXT NOT NULL DEFAULT '',
    body              TEXT NOT NULL DEFAULT '',
    suggested_action  TEXT NOT NULL DEFAULT '',
    topics            TEXT NOT NULL DEFAULT '',
    dedup_key         TEXT NOT NULL DEFAULT '',
    merged_into       BIGINT NOT NULL DEFAULT 0,
    occurrences       INTEGER NOT NULL DEFAULT 1,
    snoozed_until     BIGINT NOT NULL DEFAULT 0,
    feedback          TEXT NOT NULL DEFAULT '',
    feedback_note     TEXT NOT NULL DEFAULT '',
    feedback_at       BIGINT NOT NULL DEFAULT 0,
    created_at        BIGINT NOT NULL,
    last_seen_at      BIGINT NOT NULL,
    visibility        TEXT NOT NULL,
    owner_id          BIGINT NOT NULL
);
CREATE INDEX alerts_status ON alerts (status, last_seen_at);
CREATE INDEX alerts_waiting ON alerts (passing, due_at) WHERE status = 'waiting';
CREATE INDEX alerts_triaged ON alerts (triaged_at);
CREATE INDEX alerts_snoozed ON alerts (snoozed_until) WHERE snoozed_until > 0;
CREATE INDEX alerts_feedback ON alerts (feedback_at) WHERE feedback_at > 0;
CREATE INDEX alerts_origin ON alerts (origin) WHERE origin <> '';
CREATE INDEX alerts_conversation ON alerts (conversation_id);

-- Who has yet to be told of an alert.
CREATE TABLE alert_holds (
    alert_id   BIGINT NOT NULL REFERENCES alerts (id) ON DELETE CASCADE,
    person_id  BIGINT NOT NULL,
    due_at     BIGINT NOT NULL,
    asked      BOOLEAN NOT NULL,   -- they snoozed it, so their filters do not apply
    PRIMARY KEY (alert_id, person_id)
);

CREATE TABLE alert_sends (
    alert_id    BIGINT NOT NULL REFERENCES alerts (id) ON DELETE CASCADE,
    channel     TEXT NOT NULL,
    outbox_key  TEXT NOT NULL,   -- empty for the web
    PRIMARY KEY (alert_id, channel, outbox_key)
);

CREATE TABLE alert_preferences (
    person_id    BIGINT PRIMARY KEY REFERENCES people (id),
    preferences  TEXT NOT NULL
);

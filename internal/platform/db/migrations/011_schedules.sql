CREATE TABLE schedules (
    id                {{.ID}},
    slug              TEXT NOT NULL UNIQUE,
    kind              TEXT NOT NULL,
    name              TEXT NOT NULL,
    prompt            TEXT NOT NULL,
    data              TEXT NOT NULL,    -- for its kind
    timing            TEXT NOT NULL,
    zone              TEXT NOT NULL,    -- in which due_at was worked out; empty if that does not follow its person
    agent             TEXT NOT NULL,
    person_id         BIGINT NOT NULL,
    channel           TEXT NOT NULL,
    recipient         TEXT NOT NULL,
    destination       TEXT NOT NULL,
    origin            TEXT NOT NULL,    -- the conversation in which it was made
    isolated          BOOLEAN NOT NULL,
    delete_after_run  BOOLEAN NOT NULL,
    standing          BOOLEAN NOT NULL, -- made from the settings
    tainted           BOOLEAN NOT NULL,
    state             TEXT NOT NULL,
    due_at            BIGINT NOT NULL,  -- the first instant that has no run yet
    wake_at           BIGINT NOT NULL,  -- when the scheduler next looks at it; 0 for never
    run_id            BIGINT NOT NULL,  -- the run that is under way
    retry_id          BIGINT NOT NULL,  -- the run that waits for another attempt
    failures          INTEGER NOT NULL, -- attempts in a row
    last_error        TEXT NOT NULL,
    mark              TEXT NOT NULL,    -- what its kind knew at the last success
    version           BIGINT NOT NULL,
    created_by        TEXT NOT NULL,
    created_at        BIGINT NOT NULL,
    succeeded_at      BIGINT NOT NULL,
    visibility        TEXT NOT NULL,
    owner_id          BIGINT NOT NULL
);
CREATE INDEX schedules_wake ON schedules (wake_at) WHERE wake_at > 0;
CREATE INDEX schedules_zone ON schedules (person_id, zone) WHERE zone <> '';
CREATE INDEX schedules_standing ON schedules (kind) WHERE standing;
CREATE INDEX schedules_failing ON schedules (id) WHERE failures > 0;

CREATE TABLE schedule_runs (
    id               {{.ID}},
    job_id           BIGINT NOT NULL REFERENCES schedules (id) ON DELETE CASCADE,
    due_at           BIGINT NOT NULL,
    manual           BOOLEAN NOT NULL,
    late             BOOLEAN NOT NULL,
    folded           BIGINT NOT NULL,   -- later instants that it also stands for
    status           TEXT NOT NULL,
    attempts         INTEGER NOT NULL,
    note             TEXT NOT NULL,     -- why it failed or was skipped
    permanent        BOOLEAN NOT NULL,
    delivered        BOOLEAN NOT NULL,
    suppressed       BOOLEAN NOT NULL,
    cost_usd         DOUBLE PRECISION NOT NULL,
    conversation_id  TEXT NOT NULL,     -- its own, until that is pruned
    turn_id          BIGINT NOT NULL,
    detail           TEXT NOT NULL,
    started_at       BIGINT NOT NULL,
    finished_at      BIGINT NOT NULL
);
CREATE UNIQUE INDEX schedule_runs_instant ON schedule_runs (job_id, due_at) WHERE NOT manual;
CREATE INDEX schedule_runs_job ON schedule_runs (job_id, id);
CREATE INDEX schedule_runs_open ON schedule_runs (id) WHERE status = 'running';

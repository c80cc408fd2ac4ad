-- A run of a workflow file, or of a graph that a team's manager builds.
CREATE TABLE workflow_runs (
    number      {{.ID}},
    id          TEXT NOT NULL UNIQUE,
    workflow    TEXT NOT NULL,
    team        TEXT NOT NULL,
    title       TEXT NOT NULL,
    inputs      TEXT NOT NULL,
    origin      TEXT NOT NULL,     -- who started it, from where, and what they said
    open_turn   BIGINT NOT NULL,   -- the manager's turn that is still adding tasks
    status      TEXT NOT NULL,
    error       TEXT NOT NULL,
    changes     BIGINT NOT NULL,   -- counts changes of status, so that each is reported once
    budget_usd  DOUBLE PRECISION NOT NULL,
    level       BIGINT NOT NULL,
    visibility  TEXT NOT NULL,
    owner_id    BIGINT NOT NULL,
    created_at  BIGINT NOT NULL,
    updated_at  BIGINT NOT NULL
);
CREATE INDEX workflow_runs_open ON workflow_runs (open_turn);
CREATE INDEX workflow_runs_status ON workflow_runs (status);

-- A step keeps its own instructions, so editing the file changes no run under way.
CREATE TABLE workflow_steps (
    id              {{.ID}},
    run_id          TEXT NOT NULL REFERENCES workflow_runs (id) ON DELETE CASCADE,
    agent           TEXT NOT NULL,
    plan            TEXT NOT NULL,
    needs           TEXT NOT NULL,
    parent_id       BIGINT NOT NULL,
    status          TEXT NOT NULL,
    answered        BOOLEAN NOT NULL,
    attempts        BIGINT NOT NULL,
    conversation_id TEXT NOT NULL,
    result          TEXT NOT NULL,
    error           TEXT NOT NULL,
    created_at      BIGINT NOT NULL,
    started_at      BIGINT NOT NULL,
    finished_at     BIGINT NOT NULL
);
CREATE INDEX workflow_steps_run ON workflow_steps (run_id);
CREATE INDEX workflow_steps_status ON workflow_steps (status);

CREATE TABLE workflow_log (
    id      {{.ID}},
    step_id BIGINT NOT NULL REFERENCES workflow_steps (id) ON DELETE CASCADE,
    at      BIGINT NOT NULL,
    entry   TEXT NOT NULL,
    tainted BOOLEAN NOT NULL
);
CREATE INDEX workflow_log_step ON workflow_log (step_id);

-- Every version of a run's document.
CREATE TABLE workflow_documents (
    run_id     TEXT NOT NULL REFERENCES workflow_runs (id) ON DELETE CASCADE,
    version    BIGINT NOT NULL,
    body       TEXT NOT NULL,
    note       TEXT NOT NULL,
    basis      TEXT NOT NULL,   -- what its figures may be traced to
    report     TEXT NOT NULL,   -- the figure check; empty until it has been made
    created_at BIGINT NOT NULL,
    PRIMARY KEY (run_id, version)
);

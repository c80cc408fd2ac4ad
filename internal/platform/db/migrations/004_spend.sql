-- One row for each attempt at a model call. Money is in billionths of a dollar.
-- The row is written before the call, with an estimate of the prompt's cost, so
-- a call that dies with its process stays charged.
CREATE TABLE spend (
    id              {{.ID}},
    at              BIGINT NOT NULL,
    day             TEXT NOT NULL,
    model           TEXT NOT NULL,
    agent           TEXT NOT NULL,
    cause           TEXT NOT NULL,
    conversation_id TEXT NOT NULL,
    turn_id         BIGINT NOT NULL,
    scope           TEXT NOT NULL,
    input           BIGINT NOT NULL,
    cache_read      BIGINT NOT NULL DEFAULT 0,
    cache_write     BIGINT NOT NULL DEFAULT 0,
    output          BIGINT NOT NULL DEFAULT 0,
    cost            BIGINT NOT NULL,
    estimated       BOOLEAN NOT NULL DEFAULT TRUE,
    -- While the call runs, its worst case is reserved by one process.
    worst           BIGINT NOT NULL,
    holder          TEXT NOT NULL,
    held_until      BIGINT NOT NULL,
    visibility      TEXT NOT NULL DEFAULT 'leadership',
    owner_id        BIGINT NOT NULL -- the person charged
);
CREATE INDEX spend_at ON spend (at);
CREATE INDEX spend_held ON spend (held_until) WHERE held_until > 0;

-- The running sum of spend.cost for each month, day, turn, scope and conversation.
CREATE TABLE spend_totals (
    name      TEXT PRIMARY KEY,
    cost      BIGINT NOT NULL,
    estimates BIGINT NOT NULL -- how many of the rows summed are estimated
){{if not .Postgres}} WITHOUT ROWID{{end}};

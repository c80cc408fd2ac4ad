-- An interview or a form in progress. Only its person may read it.
CREATE TABLE onboardings (
    id          TEXT PRIMARY KEY,
    kind        TEXT NOT NULL,
    state       TEXT NOT NULL,
    version     BIGINT NOT NULL,   -- raised by each write, so that two at once cannot both succeed
    saved       BOOLEAN NOT NULL,
    expires_at  BIGINT NOT NULL,
    visibility  TEXT NOT NULL,
    owner_id    BIGINT NOT NULL
);

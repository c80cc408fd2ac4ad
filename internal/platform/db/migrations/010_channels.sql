-- Messages as channels handed them over. Once handled, only the key is kept, against duplicates.
CREATE TABLE inbound (
    id          {{.ID}},
    dedupe_key  TEXT NOT NULL UNIQUE,
    place       TEXT NOT NULL,   -- messages of one place are handled in order
    sender      TEXT NOT NULL,   -- whose rate limit it counts towards; empty for nobody's
    message     TEXT NOT NULL,   -- empty once handled
    attempts    INTEGER NOT NULL DEFAULT 0,
    next_at     BIGINT NOT NULL,
    created_at  BIGINT NOT NULL
);
CREATE INDEX inbound_waiting ON inbound (place, id) WHERE message <> '';
CREATE INDEX inbound_sender ON inbound (sender, created_at);

CREATE TABLE rooms (
    id         {{.ID}},
    channel    TEXT NOT NULL,
    chat       TEXT NOT NULL,
    title      TEXT NOT NULL,
    outsiders  BOOLEAN NOT NULL,   -- the service says that it can hold some
    level      INTEGER NOT NULL,
    UNIQUE (channel, chat)
);

CREATE TABLE pairing_codes (
    digest      TEXT PRIMARY KEY,   -- SHA-256
    person_id   BIGINT NOT NULL REFERENCES people (id),
    expires_at  BIGINT NOT NULL
);

-- What went wrong with a bot, for every replica's status.
CREATE TABLE channel_problems (
    channel  TEXT NOT NULL,
    agent    TEXT NOT NULL,
    problem  TEXT NOT NULL,
    PRIMARY KEY (channel, agent)
);

-- Where a bot is in its service's stream of events.
CREATE TABLE channel_places (
    channel  TEXT NOT NULL,
    agent    TEXT NOT NULL,
    account  TEXT NOT NULL,   -- a digest of its token
    place    TEXT NOT NULL,
    PRIMARY KEY (channel, agent)
);

ALTER TABLE outbox ADD COLUMN sent_to TEXT NOT NULL DEFAULT '';      -- the destination that it was resolved to
ALTER TABLE outbox ADD COLUMN place TEXT NOT NULL DEFAULT '';
ALTER TABLE outbox ADD COLUMN doubt BOOLEAN NOT NULL DEFAULT FALSE;  -- a part may not have arrived
ALTER TABLE outbox ADD COLUMN seen BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX outbox_place ON outbox (place, id);

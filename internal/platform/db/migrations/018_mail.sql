-- How far each mailbox has been read.
CREATE TABLE mailboxes (
    id        TEXT PRIMARY KEY,   -- a digest of server, user and folder
    validity  BIGINT NOT NULL,    -- UIDVALIDITY
    last_uid  BIGINT NOT NULL,
    read_at   BIGINT NOT NULL,
    warning   TEXT NOT NULL
);

-- The headers of mail from and to people on the roster, for threading. Kept for 90 days.
CREATE TABLE letters (
    id          {{.ID}},
    mail_id     TEXT NOT NULL UNIQUE,
    person      TEXT NOT NULL,   -- their address
    thread      TEXT NOT NULL,
    incoming    BOOLEAN NOT NULL,
    message_id  TEXT NOT NULL,
    subject     TEXT NOT NULL,
    refs        TEXT NOT NULL,
    buttons     TEXT NOT NULL,   -- what a yes or no in reply decides
    created_at  BIGINT NOT NULL
);
CREATE INDEX letters_person ON letters (person, created_at);
CREATE INDEX letters_age ON letters (created_at);

-- A renewed OAuth refresh token, encrypted with the one in the settings.
CREATE TABLE mail_grants (
    address  TEXT PRIMARY KEY,
    sealed   TEXT NOT NULL
);

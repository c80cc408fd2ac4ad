-- A date that a contract binds the company to. Its dates are worked out from its terms when it is read.
CREATE TABLE obligations (
    id         {{.ID}},
    title      TEXT NOT NULL,
    kind       TEXT NOT NULL,
    terms      TEXT NOT NULL,    -- JSON
    clauses    TEXT NOT NULL,    -- JSON: the quotations, the contract's first and then its amendments'
    amount     TEXT NOT NULL,    -- the money at stake, as a decimal; empty if unknown
    currency   TEXT NOT NULL,
    person_id  BIGINT NOT NULL,  -- who sees to it
    author_id  BIGINT NOT NULL,  -- who confirmed it
    outdated   BOOLEAN NOT NULL, -- a document that it quotes has a newer version
    done_at    BIGINT NOT NULL,
    label      BIGINT NOT NULL
);

-- The documents that look like contracts, and have been neither read for their dates nor dismissed.
CREATE TABLE unread_contracts (
    document_id BIGINT PRIMARY KEY REFERENCES documents (id) ON DELETE CASCADE
);

-- Each person's private address for a calendar program, by its digest.
CREATE TABLE calendar_feeds (
    person_id BIGINT PRIMARY KEY,
    digest    TEXT NOT NULL UNIQUE
);

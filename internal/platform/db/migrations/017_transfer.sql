-- What an import has taken in, so that a repeat takes nothing twice and brings nothing deleted back.
CREATE TABLE imported (
    digest  TEXT PRIMARY KEY,   -- of what identifies it in its source
    target  TEXT NOT NULL       -- its id here, where something refers to it
);

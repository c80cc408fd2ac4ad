-- A change to a file or to the books whose consequences have yet to be found.
CREATE TABLE watch_events (
    id     {{.ID}},
    ref    TEXT NOT NULL,   -- a document's version, or empty for the books as a whole
    label  BIGINT NOT NULL, -- the document's, by which it is read
    due_at BIGINT NOT NULL
);

-- A finding lists the figures of one record that are out of date. The latest that a reader may see holds.
CREATE TABLE findings (
    id         {{.ID}},
    correction BIGINT NOT NULL, -- the same for all that were found together
    holder     TEXT NOT NULL,
    version    BIGINT NOT NULL, -- of the holder's text, or 0 if it has only one
    figures    TEXT NOT NULL,   -- JSON
    files      TEXT NOT NULL,   -- JSON: the versions that gave the new values
    label      BIGINT NOT NULL, -- that of the new values; a reader must see the holder too
    made_at    BIGINT NOT NULL
);
CREATE INDEX findings_holder ON findings (holder, version, id);
CREATE INDEX findings_correction ON findings (correction);

-- A person's word that a value in a file is wrong.
CREATE TABLE corrected_values (
    id         {{.ID}},
    correction TEXT NOT NULL, -- JSON: the fact as it was, and as it should be
    person_id  BIGINT NOT NULL,
    label      BIGINT NOT NULL,
    made_at    BIGINT NOT NULL
);

-- A limit on a number. It belongs to a decision, to a goal, or only to the person who asked for it.
CREATE TABLE conditions (
    id          {{.ID}},
    decision_id BIGINT REFERENCES memories (id) ON DELETE CASCADE,
    goal_id     BIGINT REFERENCES goals (id) ON DELETE CASCADE,
    person_id   BIGINT NOT NULL,  -- as whom the number is read
    turn_id     BIGINT NOT NULL,  -- in which it was asked for, or 0
    rule        TEXT NOT NULL,    -- JSON: the number, the comparison and the limit
    words       TEXT NOT NULL,    -- the same in plain words
    confirmed   BOOLEAN NOT NULL,
    tested      TEXT NOT NULL,    -- the month and the value that it was last tested on
    reported    BOOLEAN NOT NULL, -- it is broken, and that has been said
    breaches    BIGINT NOT NULL   -- how often it has been reported
);
CREATE INDEX conditions_decision ON conditions (decision_id);

-- Why a decision is open again. Reaffirming it removes the row.
CREATE TABLE reopenings (
    id          {{.ID}},
    decision_id BIGINT NOT NULL REFERENCES memories (id) ON DELETE CASCADE,
    reason      TEXT NOT NULL,
    finding_id  BIGINT NOT NULL, -- that gave the reason, or 0 for a condition
    alert_id    BIGINT NOT NULL,
    label       BIGINT NOT NULL, -- that of the reason
    made_at     BIGINT NOT NULL
);
CREATE INDEX reopenings_decision ON reopenings (decision_id);

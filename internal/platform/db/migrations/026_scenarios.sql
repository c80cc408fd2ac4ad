-- A scenario is a set of changes to one version of a workbook, with what came of them.
-- A reader must be in the audience of both its own label and the version's.
CREATE TABLE scenarios (
    id         {{.ID}},
    version_id BIGINT NOT NULL REFERENCES document_versions (id) ON DELETE CASCADE,
    name       TEXT NOT NULL,
    summary    TEXT NOT NULL,   -- its changes in words, for lists
    result     TEXT NOT NULL,   -- JSON, with the plan that gave it
    digest     TEXT NOT NULL,   -- of the name and the result, so that asking twice keeps one
    earlier_id BIGINT NOT NULL, -- the scenario of an earlier version that it reruns, or 0
    author_id  BIGINT NOT NULL,
    label      BIGINT NOT NULL,
    made_at    BIGINT NOT NULL
);
CREATE INDEX scenarios_version ON scenarios (version_id, digest);

-- The models that a menu has found in use, so that one that never answered can be chosen again.
CREATE TABLE offered_models (
    name       TEXT PRIMARY KEY,
    offered_at BIGINT NOT NULL
);

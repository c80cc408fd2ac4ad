-- Whether a version has tables to query. Documents that were stored before their tables were looked for may have some.
ALTER TABLE document_versions ADD COLUMN has_tables BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE document_versions SET has_tables = TRUE WHERE format NOT IN ('txt', 'md', 'image');

-- Those of a version's notices that tell of something left out.
ALTER TABLE document_versions ADD COLUMN omissions TEXT NOT NULL DEFAULT 'null';
UPDATE document_versions SET omissions = notices WHERE notices LIKE '%Not read%';

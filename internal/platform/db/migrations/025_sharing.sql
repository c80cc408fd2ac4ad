-- The words that a memory was quoted from are read only in their conversation, unless their person shares them.
ALTER TABLE memories ADD COLUMN quote_shared BOOLEAN NOT NULL DEFAULT FALSE;
-- The memory that this one would supersede, if someone who may change that accepts.
ALTER TABLE memories ADD COLUMN proposes BIGINT NOT NULL DEFAULT 0;
ALTER TABLE memories ADD COLUMN declined BOOLEAN NOT NULL DEFAULT FALSE;
-- When the memory that superseded this one was deleted, and that one's label.
ALTER TABLE memories ADD COLUMN revived_at BIGINT NOT NULL DEFAULT 0;
ALTER TABLE memories ADD COLUMN revived_for BIGINT NOT NULL DEFAULT 0;

-- The label that an earlier version had before its document was restricted, or 0.
ALTER TABLE document_versions ADD COLUMN unrestricted BIGINT NOT NULL DEFAULT 0;
-- A person chose its visibility. What is stored already counts as chosen, so that nothing widens it.
ALTER TABLE document_versions ADD COLUMN audience_chosen BOOLEAN NOT NULL DEFAULT TRUE;
-- The wider visibility of the version before, while nobody has said whether this one should have it.
ALTER TABLE document_versions ADD COLUMN earlier_visibility TEXT NOT NULL DEFAULT '';
-- The names of a workbook's hidden sheets, as JSON. Null means that nobody has looked.
ALTER TABLE document_versions ADD COLUMN hidden_sheets TEXT NOT NULL DEFAULT 'null';
ALTER TABLE document_versions ADD COLUMN hidden_shared BOOLEAN NOT NULL DEFAULT FALSE;

-- It came with a message, and has been neither shared nor joined to another document.
ALTER TABLE documents ADD COLUMN attached BOOLEAN NOT NULL DEFAULT FALSE;
CREATE TABLE document_attachments (
    document_id     BIGINT NOT NULL REFERENCES documents (id) ON DELETE CASCADE,
    conversation_id TEXT NOT NULL,
    PRIMARY KEY (document_id, conversation_id)
);
CREATE INDEX document_attachments_conversation ON document_attachments (conversation_id);

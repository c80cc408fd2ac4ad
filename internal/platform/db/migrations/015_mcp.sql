-- The OAuth sign-in to each MCP server. It counts only for the URL that it was made for.
CREATE TABLE mcp_sign_ins (
    server     TEXT PRIMARY KEY,
    url        TEXT NOT NULL,
    credential TEXT NOT NULL
);

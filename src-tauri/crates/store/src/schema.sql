CREATE TABLE conversations (
    id TEXT PRIMARY KEY,
    project TEXT,
    title TEXT NOT NULL,
    created_ms INTEGER NOT NULL,
    updated_ms INTEGER NOT NULL,
    pinned INTEGER NOT NULL DEFAULT 0,
    -- Set from its deletion until it is restored or erased.
    deleted_ms INTEGER,
    -- The lock file of the process that last claimed it.
    holder TEXT
) STRICT;
CREATE INDEX conversations_by_project ON conversations (project);
CREATE INDEX deleted_conversations ON conversations (deleted_ms) WHERE deleted_ms IS NOT NULL;

-- What the model was told about its servers. It is long, so it is kept out of the list of conversations.
CREATE TABLE briefings (
    conversation TEXT PRIMARY KEY REFERENCES conversations ON DELETE CASCADE,
    briefing TEXT NOT NULL
) STRICT;

-- The long columns come last, so that paging does not read them.
CREATE TABLE items (
    id INTEGER PRIMARY KEY,
    conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    turn TEXT NOT NULL,
    at_ms INTEGER NOT NULL,
    -- Set on a summary: its message stands for the messages up to this item.
    covers_to INTEGER,
    -- Null on the current branch. On any other: the item that this one follows, or 0 if it is the first.
    aside_after INTEGER,
    -- What the user sees, masked. Null for a message that only the model sees.
    body TEXT,
    -- What the model is sent, not masked. Null for the end of a turn, and for a call with no result yet.
    message TEXT,
    -- A call's arguments and output, masked.
    detail TEXT
) STRICT;
CREATE INDEX items_by_conversation ON items (conversation, aside_after);
CREATE INDEX summaries ON items (conversation) WHERE covers_to IS NOT NULL;

-- Messages that have been accepted and are not yet items.
CREATE TABLE inbox (
    id INTEGER PRIMARY KEY,
    conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    at_ms INTEGER NOT NULL,
    body TEXT NOT NULL,
    message TEXT NOT NULL
) STRICT;

-- The tokens of messages, by item id, and of each one's project. The text itself is only in `items`.
CREATE VIRTUAL TABLE search USING fts5 (words, place, content = '', contentless_delete = 1, tokenize = 'ascii');
-- Its one row is the last item that the index has dealt with.
CREATE TABLE indexed_to (item INTEGER NOT NULL) STRICT;
INSERT INTO indexed_to VALUES (0);

-- Calls that are running as tasks at their servers.
CREATE TABLE tasks (
    item INTEGER PRIMARY KEY REFERENCES items ON DELETE CASCADE,
    fingerprint TEXT NOT NULL,
    task TEXT NOT NULL
) STRICT;

-- The trace names rules by id, so an id is never used twice.
CREATE TABLE rules (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project TEXT,
    conversation TEXT REFERENCES conversations ON DELETE CASCADE,
    rule TEXT NOT NULL
) STRICT;

-- What waits in the composer of a conversation, or of a project's new chat.
CREATE TABLE unsent (
    place TEXT NOT NULL,
    part TEXT NOT NULL,
    conversation TEXT REFERENCES conversations ON DELETE CASCADE,
    value TEXT NOT NULL,
    PRIMARY KEY (place, part)
) STRICT;

CREATE TABLE projects (
    folder TEXT PRIMARY KEY,
    opened_ms INTEGER NOT NULL
) STRICT;

CREATE TABLE state (
    key TEXT PRIMARY KEY,
    value TEXT NOT NULL
) STRICT;

-- Stored format 3. Times are nanoseconds since 1970, and paths are bytes from the checkout's root.
-- Every hook that writes parses this, and each index is one more page to write, so there are few.

-- What a work's events come to, and when it last had a write or a work command.
CREATE TABLE works (
    id INTEGER PRIMARY KEY,
    title TEXT NOT NULL,
    has_ended INTEGER NOT NULL,
    session TEXT NOT NULL,
    taken_up INTEGER NOT NULL,
    touched INTEGER NOT NULL
);
CREATE INDEX unfinished ON works (taken_up) WHERE NOT has_ended;

-- Each work's life. The event is JSON.
CREATE TABLE events (
    work INTEGER, number INTEGER,
    at INTEGER NOT NULL,
    session TEXT NOT NULL,
    event TEXT NOT NULL,
    PRIMARY KEY (work, number)
) WITHOUT ROWID;

CREATE TABLE steps (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    cause TEXT NOT NULL,
    checkout TEXT NOT NULL,
    worktree TEXT NOT NULL,
    branch TEXT
);

-- The files of each step. The key keeps one file's history together.
CREATE TABLE changes (
    path BLOB, checkout TEXT, step INTEGER,
    before TEXT NOT NULL,
    after TEXT NOT NULL,
    form_before TEXT NOT NULL,
    PRIMARY KEY (path, checkout, step)
) WITHOUT ROWID;
CREATE INDEX changes_by_step ON changes (step);

-- Whose each change is. An uncertain one has a row for each candidate, and an unfiled one has no work.
-- Once a hunk has been moved, each row has the versions around its part, and any gaps are the person's.
CREATE TABLE owners (
    step INTEGER, path BLOB, number INTEGER,
    checkout TEXT NOT NULL,
    work INTEGER,
    is_certain INTEGER NOT NULL,
    is_settled INTEGER NOT NULL DEFAULT 0,
    session TEXT NOT NULL, harness TEXT, agent TEXT, request INTEGER, call TEXT NOT NULL, program TEXT NOT NULL,
    part_before TEXT, part_after TEXT,
    PRIMARY KEY (step, path, number)
) WITHOUT ROWID;
CREATE INDEX owners_by_work ON owners (work);
CREATE INDEX touches ON owners (path, checkout, session) WHERE is_certain AND NOT is_settled;

-- The changes whose owner depends on a call that is not over. What they wait for is JSON.
CREATE TABLE pending (
    step INTEGER, path BLOB,
    wait TEXT NOT NULL,
    PRIMARY KEY (step, path)
) WITHOUT ROWID;

-- The writes that have no versions: to the repository, or where no scan could vouch for a call.
CREATE TABLE listed (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    checkout TEXT NOT NULL, worktree TEXT NOT NULL, branch TEXT,
    path BLOB NOT NULL,
    shape TEXT NOT NULL,
    work INTEGER,
    is_certain INTEGER NOT NULL,
    is_only_allowed INTEGER NOT NULL,
    session TEXT NOT NULL, harness TEXT, agent TEXT, request INTEGER, call TEXT NOT NULL, program TEXT NOT NULL
);
CREATE INDEX listed_by_work ON listed (work);

-- What the person has to say to each work's agent. The body is JSON. A rejection names the undo that carried it out.
CREATE TABLE comments (
    id INTEGER PRIMARY KEY,
    work INTEGER NOT NULL,
    at INTEGER NOT NULL,
    is_heard INTEGER NOT NULL,
    undo INTEGER,
    body TEXT NOT NULL
);

-- What the copies take on the disk, so that the hook need not count them.
CREATE TABLE totals (bytes INTEGER NOT NULL, bytes_when_pruned INTEGER NOT NULL);
INSERT INTO totals VALUES (0, 0);

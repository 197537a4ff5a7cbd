-- Format 4. A change here needs a new number, a step in migrations.py, and a new fixture in tests/fixtures/.

-- One row: what tells this store from another on the same host. It names the browser's cookie, and is no secret.
CREATE TABLE identity (id TEXT NOT NULL);
INSERT INTO identity VALUES (lower(hex(randomblob(4))));

-- Tokens that were issued, by their SHA-256. A browser's cookie needs no row: its hash is its owner.
CREATE TABLE tokens (hash TEXT PRIMARY KEY, owner TEXT NOT NULL);

-- A dataset exists once its row does. Its files are in datasets/<id>/ and never change.
-- Readings of one uploaded file share a `file_id`. `sheet` is the one that was read, of a workbook with several.
-- `per` is the column by which it was rolled up.
CREATE TABLE datasets (
    id TEXT PRIMARY KEY,
    owner TEXT NOT NULL,
    name TEXT NOT NULL,
    sample TEXT,
    options TEXT NOT NULL,
    n_rows INTEGER NOT NULL,
    n_bytes INTEGER NOT NULL,
    used_at REAL NOT NULL,
    file_id TEXT NOT NULL,
    sheet TEXT,
    per TEXT
);
CREATE INDEX datasets_by_owner ON datasets (owner);

-- Folders in datasets/ that a process is filling or emptying. If it dies, the next upkeep removes them.
CREATE TABLE unfinished (id TEXT PRIMARY KEY, process TEXT NOT NULL);

CREATE TABLE recipes (
    id TEXT PRIMARY KEY,
    dataset_id TEXT NOT NULL REFERENCES datasets ON DELETE CASCADE,
    preparation TEXT NOT NULL,
    recipe TEXT NOT NULL
);
CREATE INDEX recipes_by_dataset ON recipes (dataset_id);

-- `naming` says how the clusters got their names. `place` is the query of the page's address when it was left.
CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    dataset_id TEXT NOT NULL REFERENCES datasets ON DELETE CASCADE,
    recipe_id TEXT NOT NULL REFERENCES recipes ON DELETE CASCADE,
    settings TEXT NOT NULL,
    name TEXT NOT NULL,
    cluster_names TEXT NOT NULL,
    share TEXT UNIQUE,
    created_at REAL NOT NULL,
    naming TEXT NOT NULL DEFAULT '',
    is_starred INTEGER NOT NULL DEFAULT 0,
    place TEXT NOT NULL DEFAULT '',
    visited_at REAL NOT NULL DEFAULT 0,
    score TEXT
);
CREATE INDEX sessions_by_dataset ON sessions (dataset_id);

-- `centroids` is K rows of little-endian float64, in the scaled space. `facts` is the rest of the step, as JSON.
CREATE TABLE iterations (
    session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    iteration INTEGER NOT NULL,
    centroids BLOB NOT NULL,
    facts TEXT NOT NULL,
    PRIMARY KEY (session_id, iteration)
);

-- `process` has the job's thread, which pauses while the job is queued. Unless `is_kept`, it runs only while watched.
-- `watched_at` is when someone last asked for it, and `turn_at` when it was queued or its last turn ended.
CREATE TABLE jobs (
    id TEXT PRIMARY KEY,
    dataset_id TEXT NOT NULL REFERENCES datasets ON DELETE CASCADE,
    session_id TEXT REFERENCES sessions ON DELETE CASCADE,
    kind TEXT NOT NULL,
    request TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'queued',
    progress REAL NOT NULL DEFAULT 0,
    result TEXT,
    error TEXT,
    process TEXT,
    n_attempts INTEGER NOT NULL DEFAULT 0,
    is_kept INTEGER NOT NULL DEFAULT 0,
    watched_at REAL NOT NULL DEFAULT 0,
    n_turns INTEGER NOT NULL DEFAULT 0,
    turn_at REAL NOT NULL DEFAULT 0
);
CREATE INDEX jobs_by_dataset ON jobs (dataset_id);
CREATE INDEX jobs_by_status ON jobs (status);

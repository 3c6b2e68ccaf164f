-- +goose Up
CREATE TABLE targets (
    id           TEXT PRIMARY KEY,
    epoch        TEXT NOT NULL,    -- random, so that a target which is removed and made again repeats no message id
    definition   TEXT NOT NULL,    -- with every ${VARIABLE} as it was written
    saved        BOOLEAN NOT NULL, -- false for one that was only polled: it is not scheduled
    untrusted    BOOLEAN NOT NULL,
    state        TEXT NOT NULL,
    polls        BIGINT NOT NULL,
    next_run_at  BIGINT NOT NULL,  -- 0 is never
    queued_until BIGINT NOT NULL   -- no further job is made before this
);

CREATE TABLE runs (
    target_id TEXT NOT NULL,
    number    BIGINT NOT NULL,
    run       TEXT NOT NULL,
    PRIMARY KEY (target_id, number)
);

-- A trace is one reading of one page. It outlives the page's bytes.
CREATE TABLE traces (
    target_id TEXT NOT NULL,
    number    BIGINT NOT NULL,
    trace     TEXT NOT NULL,
    PRIMARY KEY (target_id, number)
);

CREATE TABLE trace_pages (
    target_id TEXT NOT NULL,
    trace     BIGINT NOT NULL,
    page_hash TEXT NOT NULL REFERENCES pages (hash),
    kept_at   BIGINT NOT NULL,
    PRIMARY KEY (target_id, trace, page_hash)
);
CREATE INDEX trace_pages_by_hash ON trace_pages (page_hash);

-- A part is one of a target's pages as it last validated. Its records take their trace and last sighting from it,
-- so a poll writes only the records that changed.
CREATE TABLE parts (
    target_id TEXT NOT NULL,
    part      TEXT NOT NULL,
    source    TEXT NOT NULL,
    digest    TEXT NOT NULL,
    content   TEXT NOT NULL,
    recipe    TEXT NOT NULL,
    trace     BIGINT NOT NULL,
    seen_at   BIGINT NOT NULL,
    PRIMARY KEY (target_id, part)
);

CREATE TABLE records (
    target_id  TEXT NOT NULL,
    position   BIGINT NOT NULL, -- the number of the change that first added it
    id         TEXT NOT NULL,
    match_key  TEXT NOT NULL,
    source     TEXT NOT NULL,
    part       TEXT NOT NULL,   -- empty once it is on no page; only then do last_seen and trace count
    removed    BOOLEAN NOT NULL,
    first_seen BIGINT NOT NULL,
    last_seen  BIGINT NOT NULL,
    trace      BIGINT NOT NULL,
    words      TEXT NOT NULL,   -- the values in lower case, for search
    data       TEXT NOT NULL,
    PRIMARY KEY (target_id, position)
);
CREATE UNIQUE INDEX records_by_id ON records (target_id, id);
CREATE INDEX records_by_key ON records (target_id, match_key);

CREATE TABLE changes (
    target_id TEXT NOT NULL,
    number    BIGINT NOT NULL,
    kind      TEXT NOT NULL,
    record_id TEXT NOT NULL,
    data      TEXT NOT NULL,
    former    TEXT NOT NULL,
    trace     BIGINT NOT NULL,
    made_at   BIGINT NOT NULL,
    PRIMARY KEY (target_id, number)
);

CREATE TABLE events (
    target_id TEXT NOT NULL,
    number    BIGINT NOT NULL,
    event     TEXT NOT NULL,
    PRIMARY KEY (target_id, number)
);

-- Changes and events are numbered without gaps, so what a sink is owed is a range of numbers.
CREATE TABLE outbox (
    target_id TEXT NOT NULL,
    sink_key  TEXT NOT NULL,
    feed      TEXT NOT NULL,
    sink      TEXT NOT NULL,
    untrusted BOOLEAN NOT NULL,
    delivered BIGINT NOT NULL,
    owed      BIGINT NOT NULL,
    failures  INTEGER NOT NULL,
    failure   TEXT NOT NULL,
    retry_at  BIGINT NOT NULL,
    PRIMARY KEY (target_id, sink_key, feed)
);

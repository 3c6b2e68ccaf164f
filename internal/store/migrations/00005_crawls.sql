-- +goose Up
CREATE TABLE crawls (
    id         TEXT PRIMARY KEY,
    definition TEXT NOT NULL, -- what a worker needs to know; empty for a crawl that its own process does
    state      TEXT NOT NULL
);

-- A lane is a share of one host's pages. One job at a time works on it.
CREATE TABLE crawl_lanes (
    crawl_id   TEXT NOT NULL,
    name       TEXT NOT NULL,
    pending    BIGINT NOT NULL,
    turn       TEXT NOT NULL,   -- names the one job whose results count; empty while there is none
    alive_at   BIGINT NOT NULL,
    failures   INTEGER NOT NULL,
    rest_until BIGINT NOT NULL,
    PRIMARY KEY (crawl_id, name)
);
CREATE INDEX crawl_lanes_waiting ON crawl_lanes (crawl_id) WHERE turn = '' AND pending > 0;

-- Each index leads with a column that no other has, so a table too young for statistics still gets the right plan.
CREATE TABLE crawl_pages (
    page_key TEXT PRIMARY KEY, -- the crawl's id and the normalised URL
    crawl_id TEXT NOT NULL,
    url      TEXT NOT NULL,
    pass     BIGINT NOT NULL,  -- the last that came upon it
    depth    INTEGER NOT NULL,
    lane_key TEXT NOT NULL,    -- the crawl, pass and lane in which it waits; empty once it is done
    position BIGINT NOT NULL,
    tries    INTEGER NOT NULL,
    number   BIGINT NOT NULL,  -- counts a crawl's outcomes, through all its passes
    status   TEXT NOT NULL,
    identity TEXT NOT NULL,    -- equal for copies of one page in one pass
    memory   BYTEA NOT NULL    -- S2
);
CREATE INDEX crawl_pages_waiting ON crawl_pages (lane_key, position) WHERE lane_key <> '';
CREATE INDEX crawl_pages_in_order ON crawl_pages (crawl_id, number);
CREATE INDEX crawl_pages_by_identity ON crawl_pages (identity) WHERE identity <> '';

-- A process may ask a host for a page only while it holds one of the host's slots.
CREATE TABLE host_slots (
    slot       TEXT PRIMARY KEY,
    holder     TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    wanted     BOOLEAN NOT NULL
);

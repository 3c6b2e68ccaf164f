-- One text for SQLite and PostgreSQL. Times are Unix milliseconds, and structured values are JSON text.

-- +goose Up
CREATE TABLE pages (
    hash      TEXT PRIMARY KEY, -- SHA-256 of the uncompressed body
    body      BYTEA NOT NULL,   -- zstd
    stored_at BIGINT NOT NULL
);

CREATE TABLE sites (
    site     TEXT PRIMARY KEY,
    revision BIGINT NOT NULL -- rises with every change to the site's recipes, for the caches of other processes
);

CREATE TABLE recipes (
    id          TEXT PRIMARY KEY,
    site        TEXT NOT NULL,
    patterns    TEXT NOT NULL,
    merged_into TEXT REFERENCES recipes (id) ON DELETE CASCADE,
    created_at  BIGINT NOT NULL
);
CREATE INDEX recipes_by_site ON recipes (site);

CREATE TABLE versions (
    recipe_id  TEXT NOT NULL REFERENCES recipes (id) ON DELETE CASCADE,
    version    INTEGER NOT NULL,
    state      TEXT NOT NULL,
    recipe     TEXT NOT NULL,
    details    TEXT NOT NULL,
    memory     TEXT NOT NULL,
    edits      INTEGER NOT NULL DEFAULT 0,
    page_hash  TEXT REFERENCES pages (hash),
    created_at BIGINT NOT NULL,
    PRIMARY KEY (recipe_id, version)
);

CREATE TABLE histories (
    source_key TEXT NOT NULL, -- a hash, since a URL may be too long for an index
    recipe_id  TEXT NOT NULL REFERENCES recipes (id) ON DELETE CASCADE,
    history    TEXT NOT NULL,
    updated_at BIGINT NOT NULL,
    PRIMARY KEY (source_key, recipe_id)
);

CREATE TABLE reviews (
    id         TEXT PRIMARY KEY,
    recipe_id  TEXT NOT NULL,
    version    INTEGER NOT NULL,
    doubt_key  TEXT NOT NULL,
    state      TEXT NOT NULL,
    details    TEXT NOT NULL,
    page_hash  TEXT NOT NULL REFERENCES pages (hash),
    created_at BIGINT NOT NULL,
    FOREIGN KEY (recipe_id, version) REFERENCES versions (recipe_id, version) ON DELETE CASCADE
);
CREATE INDEX reviews_by_version ON reviews (recipe_id, version);

CREATE TABLE health (
    source_key  TEXT PRIMARY KEY,
    fingerprint TEXT NOT NULL,
    status      TEXT NOT NULL,
    reason      TEXT NOT NULL,
    failures    INTEGER NOT NULL,
    checked_at  BIGINT NOT NULL
);

CREATE TABLE locks (
    name       TEXT PRIMARY KEY,
    holder     TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);

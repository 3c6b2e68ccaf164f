-- +goose Up
-- What the replicas of a server share. Every row expires.
CREATE TABLE counters (
    name       TEXT NOT NULL,
    expires_at BIGINT NOT NULL, -- the end of the window that is counted
    total      BIGINT NOT NULL,
    PRIMARY KEY (name, expires_at)
);

CREATE TABLE sessions (
    digest     TEXT PRIMARY KEY, -- of the cookie and the key, so that a new key ends every session
    expires_at BIGINT NOT NULL
);

-- Screenshots, PDFs, and the later parts of long replies.
CREATE TABLE media (
    id         TEXT NOT NULL,
    kind       TEXT NOT NULL,
    size       BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    data       BYTEA NOT NULL,
    PRIMARY KEY (id, kind)
);

CREATE TABLE jobs (
    id         TEXT PRIMARY KEY,
    operation  TEXT NOT NULL,
    state      TEXT NOT NULL,
    failure    TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    alive_at   BIGINT NOT NULL, -- when its server last said that it has the job in hand
    expires_at BIGINT NOT NULL
);

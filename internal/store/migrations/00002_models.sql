-- +goose Up
CREATE TABLE answers (
    question_key TEXT PRIMARY KEY, -- a hash of the model's name and all that it was sent
    answer       TEXT NOT NULL,
    created_at   BIGINT NOT NULL
);

-- Reviews of what a model read in a document, where there is no recipe to doubt.
CREATE TABLE reading_reviews (
    id         TEXT PRIMARY KEY,
    doubt_key  TEXT NOT NULL UNIQUE, -- a hash of the document and the reading
    state      TEXT NOT NULL,
    details    TEXT NOT NULL,
    page_hash  TEXT NOT NULL REFERENCES pages (hash),
    created_at BIGINT NOT NULL
);

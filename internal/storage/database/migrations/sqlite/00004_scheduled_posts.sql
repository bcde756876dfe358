-- +goose Up
-- The status is plain text here. The number keeps out versions that would never publish a scheduled post.
SELECT 1;

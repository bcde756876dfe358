-- +goose Up
CREATE TABLE `view_visits` (
  `id` integer NOT NULL PRIMARY KEY AUTOINCREMENT,
  `at` integer NOT NULL,
  `hashes` blob NOT NULL
);
CREATE INDEX `viewvisit_at` ON `view_visits` (`at`);

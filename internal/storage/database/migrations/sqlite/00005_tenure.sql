-- +goose Up
CREATE TABLE `tenure_proofs` (
  `id` integer NOT NULL PRIMARY KEY AUTOINCREMENT,
  `token` text NOT NULL
);

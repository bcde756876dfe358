-- +goose Up
ALTER TABLE `view_writers` ADD COLUMN `noticed` integer NOT NULL DEFAULT (0);

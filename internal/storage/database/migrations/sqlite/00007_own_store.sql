-- +goose Up
ALTER TABLE `site` ADD COLUMN `own_store` bool NOT NULL DEFAULT (false);

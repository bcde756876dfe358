-- +goose Up
-- MySQL has no ADD COLUMN IF NOT EXISTS.
SET @change = IF(
  EXISTS(SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'site' AND column_name = 'own_store'),
  'DO 0',
  'ALTER TABLE `site` ADD COLUMN `own_store` bool NOT NULL DEFAULT false');
PREPARE change_once FROM @change;
EXECUTE change_once;
DEALLOCATE PREPARE change_once;

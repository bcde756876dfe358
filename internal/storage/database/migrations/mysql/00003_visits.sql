-- +goose Up
CREATE TABLE IF NOT EXISTS `view_visits` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `at` bigint NOT NULL,
  `hashes` blob NOT NULL,
  PRIMARY KEY (`id`),
  INDEX `viewvisit_at` (`at`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;

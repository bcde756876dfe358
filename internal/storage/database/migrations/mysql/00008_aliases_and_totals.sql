-- +goose Up
ALTER TABLE `posts` MODIFY `status` enum('DRAFT','PUBLISHED','SCHEDULED','UNLISTED') NOT NULL;
SET @change = IF(
  EXISTS(SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'posts' AND column_name = 'url'),
  'DO 0',
  'ALTER TABLE `posts` ADD COLUMN `url` longtext NULL, ADD COLUMN `excerpt` longtext NULL, ADD COLUMN `image_url` longtext NULL');
PREPARE change_once FROM @change;
EXECUTE change_once;
DEALLOCATE PREPARE change_once;
SET @change = IF(
  EXISTS(SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'view_ledger' AND column_name = 'total'),
  'DO 0',
  'ALTER TABLE `view_ledger` ADD COLUMN `total` bigint NOT NULL DEFAULT 0');
PREPARE change_once FROM @change;
EXECUTE change_once;
DEALLOCATE PREPARE change_once;
UPDATE `view_ledger` SET `total` = (SELECT COALESCE(SUM(`views`), 0) FROM `view_counts`) + (SELECT COALESCE(SUM(`views`), 0) FROM `view_pending`);
CREATE TABLE IF NOT EXISTS `corrected_days` (
  `id` bigint NOT NULL,
  `removed` bigint NOT NULL,
  PRIMARY KEY (`id`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
CREATE TABLE IF NOT EXISTS `site_days` (
  `id` bigint NOT NULL,
  `readers` bigint NOT NULL DEFAULT 0,
  `duplicates` bigint NOT NULL DEFAULT 0,
  `bots` bigint NOT NULL DEFAULT 0,
  `capped` bigint NOT NULL DEFAULT 0,
  `ignored` bigint NOT NULL DEFAULT 0,
  `unknown` bigint NOT NULL DEFAULT 0,
  `sketch` mediumblob NULL,
  PRIMARY KEY (`id`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
CREATE TABLE IF NOT EXISTS `post_aliases` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `slug` longtext NULL,
  `slug_key` varchar(768) NULL,
  `external_id` varchar(255) NULL,
  `former_id` bigint NOT NULL DEFAULT 0,
  `post_id` bigint NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE INDEX `slug_key` (`slug_key`),
  UNIQUE INDEX `external_id` (`external_id`),
  INDEX `postalias_post_id` (`post_id`),
  CONSTRAINT `post_aliases_posts_aliases` FOREIGN KEY (`post_id`) REFERENCES `posts` (`id`) ON DELETE CASCADE
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
CREATE TABLE IF NOT EXISTS `post_merges` (
  `id` bigint NOT NULL,
  `slug_key` longtext NOT NULL,
  `created_at` datetime(6) NOT NULL,
  `post_id` bigint NOT NULL,
  PRIMARY KEY (`id`),
  INDEX `postmerge_post_id` (`post_id`),
  CONSTRAINT `post_merges_posts_merges` FOREIGN KEY (`post_id`) REFERENCES `posts` (`id`) ON DELETE CASCADE
) CHARSET utf8mb4 COLLATE utf8mb4_bin;

-- +goose Up
SET @change = IF(
  EXISTS(SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'posts' AND column_name = 'discovered'),
  'DO 0',
  'ALTER TABLE `posts` ADD COLUMN `discovered` bigint NOT NULL DEFAULT 0');
PREPARE change_once FROM @change;
EXECUTE change_once;
DEALLOCATE PREPARE change_once;
CREATE TABLE IF NOT EXISTS `deleted_names` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `name_key` varchar(768) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE INDEX `name_key` (`name_key`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
CREATE TABLE IF NOT EXISTS `discovery` (
  `id` bigint NOT NULL,
  `holder` bigint NOT NULL DEFAULT 0,
  `beat` bigint NOT NULL DEFAULT 0,
  `surveys_asked` bigint NOT NULL DEFAULT 0,
  `surveys_forced` bigint NOT NULL DEFAULT 0,
  `surveys_begun` bigint NOT NULL DEFAULT 0,
  `surveys_done` bigint NOT NULL DEFAULT 0,
  `answers_all` bool NOT NULL DEFAULT false,
  `marked` bool NOT NULL DEFAULT false,
  `problem` longtext NULL,
  `rules` bigint NOT NULL DEFAULT 0,
  `passed_at` bigint NOT NULL DEFAULT 0,
  PRIMARY KEY (`id`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
CREATE TABLE IF NOT EXISTS `site_pages` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `page_key` varchar(768) NOT NULL,
  `url` longtext NOT NULL,
  `named` bool NOT NULL DEFAULT false,
  `sitemap` bigint NOT NULL DEFAULT 0,
  `lastmod` varchar(255) NOT NULL DEFAULT '',
  `feed` longtext NULL,
  `queue` bigint NOT NULL DEFAULT 0,
  `asks` bigint NOT NULL DEFAULT 0,
  `not_before` bigint NOT NULL DEFAULT 0,
  `failures` bigint NOT NULL DEFAULT 0,
  `read_at` bigint NOT NULL DEFAULT 0,
  `validators` longtext NULL,
  `reason` varchar(255) NOT NULL DEFAULT '',
  `post_id` bigint NOT NULL DEFAULT 0,
  `leads_to` bigint NOT NULL DEFAULT 0,
  `gone_at` bigint NOT NULL DEFAULT 0,
  `doubtful` bool NOT NULL DEFAULT false,
  `pending` bigint NOT NULL DEFAULT 0,
  `title` varchar(255) NOT NULL DEFAULT '',
  `approved` bool NOT NULL DEFAULT false,
  PRIMARY KEY (`id`),
  UNIQUE INDEX `page_key` (`page_key`),
  INDEX `sitepage_queue_not_before` (`queue`, `not_before`),
  INDEX `sitepage_named` (`named`),
  INDEX `sitepage_sitemap` (`sitemap`),
  INDEX `sitepage_leads_to` (`leads_to`),
  INDEX `sitepage_pending` (`pending`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;

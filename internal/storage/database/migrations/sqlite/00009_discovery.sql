-- +goose Up
ALTER TABLE `posts` ADD COLUMN `discovered` integer NOT NULL DEFAULT (0);
CREATE TABLE `deleted_names` (
  `id` integer NOT NULL PRIMARY KEY AUTOINCREMENT,
  `name_key` text NOT NULL
);
CREATE UNIQUE INDEX `deleted_names_name_key_key` ON `deleted_names` (`name_key`);
CREATE TABLE `discovery` (
  `id` integer NOT NULL,
  `holder` integer NOT NULL DEFAULT (0),
  `beat` integer NOT NULL DEFAULT (0),
  `surveys_asked` integer NOT NULL DEFAULT (0),
  `surveys_forced` integer NOT NULL DEFAULT (0),
  `surveys_begun` integer NOT NULL DEFAULT (0),
  `surveys_done` integer NOT NULL DEFAULT (0),
  `answers_all` bool NOT NULL DEFAULT (false),
  `marked` bool NOT NULL DEFAULT (false),
  `problem` text NULL,
  `rules` integer NOT NULL DEFAULT (0),
  `passed_at` integer NOT NULL DEFAULT (0),
  PRIMARY KEY (`id`)
);
CREATE TABLE `site_pages` (
  `id` integer NOT NULL PRIMARY KEY AUTOINCREMENT,
  `page_key` text NOT NULL,
  `url` text NOT NULL,
  `named` bool NOT NULL DEFAULT (false),
  `sitemap` integer NOT NULL DEFAULT (0),
  `lastmod` text NOT NULL DEFAULT (''),
  `feed` text NULL,
  `queue` integer NOT NULL DEFAULT (0),
  `asks` integer NOT NULL DEFAULT (0),
  `not_before` integer NOT NULL DEFAULT (0),
  `failures` integer NOT NULL DEFAULT (0),
  `read_at` integer NOT NULL DEFAULT (0),
  `validators` text NULL,
  `reason` text NOT NULL DEFAULT (''),
  `post_id` integer NOT NULL DEFAULT (0),
  `leads_to` integer NOT NULL DEFAULT (0),
  `gone_at` integer NOT NULL DEFAULT (0),
  `doubtful` bool NOT NULL DEFAULT (false),
  `pending` integer NOT NULL DEFAULT (0),
  `title` text NOT NULL DEFAULT (''),
  `approved` bool NOT NULL DEFAULT (false)
);
CREATE UNIQUE INDEX `site_pages_page_key_key` ON `site_pages` (`page_key`);
CREATE INDEX `sitepage_queue_not_before` ON `site_pages` (`queue`, `not_before`);
CREATE INDEX `sitepage_named` ON `site_pages` (`named`);
CREATE INDEX `sitepage_sitemap` ON `site_pages` (`sitemap`);
CREATE INDEX `sitepage_leads_to` ON `site_pages` (`leads_to`);
CREATE INDEX `sitepage_pending` ON `site_pages` (`pending`);

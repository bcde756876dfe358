-- +goose Up
ALTER TABLE `posts` ADD COLUMN `url` text NULL;
ALTER TABLE `posts` ADD COLUMN `excerpt` text NULL;
ALTER TABLE `posts` ADD COLUMN `image_url` text NULL;
ALTER TABLE `view_ledger` ADD COLUMN `total` integer NOT NULL DEFAULT (0);
UPDATE `view_ledger` SET `total` = (SELECT COALESCE(SUM(`views`), 0) FROM `view_counts`) + (SELECT COALESCE(SUM(`views`), 0) FROM `view_pending`);
CREATE TABLE `corrected_days` (
  `id` integer NOT NULL,
  `removed` integer NOT NULL,
  PRIMARY KEY (`id`)
);
CREATE TABLE `site_days` (
  `id` integer NOT NULL,
  `readers` integer NOT NULL DEFAULT (0),
  `duplicates` integer NOT NULL DEFAULT (0),
  `bots` integer NOT NULL DEFAULT (0),
  `capped` integer NOT NULL DEFAULT (0),
  `ignored` integer NOT NULL DEFAULT (0),
  `unknown` integer NOT NULL DEFAULT (0),
  `sketch` blob NULL,
  PRIMARY KEY (`id`)
);
CREATE TABLE `post_aliases` (
  `id` integer NOT NULL PRIMARY KEY AUTOINCREMENT,
  `slug` text NULL,
  `slug_key` text NULL,
  `external_id` text NULL,
  `former_id` integer NOT NULL DEFAULT (0),
  `post_id` integer NOT NULL,
  CONSTRAINT `post_aliases_posts_aliases` FOREIGN KEY (`post_id`) REFERENCES `posts` (`id`) ON DELETE CASCADE
);
CREATE UNIQUE INDEX `post_aliases_slug_key_key` ON `post_aliases` (`slug_key`);
CREATE UNIQUE INDEX `post_aliases_external_id_key` ON `post_aliases` (`external_id`);
CREATE INDEX `postalias_post_id` ON `post_aliases` (`post_id`);
CREATE TABLE `post_merges` (
  `id` integer NOT NULL,
  `slug_key` text NOT NULL,
  `created_at` datetime NOT NULL,
  `post_id` integer NOT NULL,
  PRIMARY KEY (`id`),
  CONSTRAINT `post_merges_posts_merges` FOREIGN KEY (`post_id`) REFERENCES `posts` (`id`) ON DELETE CASCADE
);
CREATE INDEX `postmerge_post_id` ON `post_merges` (`post_id`);

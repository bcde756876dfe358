-- +goose Up
CREATE TABLE IF NOT EXISTS `users` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `name` varchar(255) NOT NULL,
  `subject` varchar(255) NULL,
  PRIMARY KEY (`id`),
  UNIQUE INDEX `subject` (`subject`),
  INDEX `user_name` (`name`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
CREATE TABLE IF NOT EXISTS `view_rollups` (
  `id` bigint NOT NULL,
  `board` int NOT NULL,
  `post_id` bigint NOT NULL,
  `views` bigint NOT NULL,
  PRIMARY KEY (`id`),
  INDEX `viewrollup_board_views` (`board`, `views`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
CREATE TABLE IF NOT EXISTS `deleted_posts` (
  `id` bigint NOT NULL,
  `revision` bigint NOT NULL,
  `deleted_at` datetime(6) NOT NULL,
  `purged` bool NOT NULL DEFAULT false,
  PRIMARY KEY (`id`),
  INDEX `deletedpost_revision` (`revision`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
CREATE TABLE IF NOT EXISTS `view_ledger` (
  `id` bigint NOT NULL,
  `epoch` bigint NOT NULL,
  `batch` bigint NOT NULL,
  `token` varchar(255) NOT NULL,
  `version` bigint NOT NULL,
  PRIMARY KEY (`id`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
CREATE TABLE IF NOT EXISTS `parked_calls` (
  `id` bigint NOT NULL,
  `payload` longtext NOT NULL,
  PRIMARY KEY (`id`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
CREATE TABLE IF NOT EXISTS `view_pending` (
  `id` bigint NOT NULL,
  `day` int NOT NULL,
  `views` bigint NOT NULL,
  `at` bigint NOT NULL,
  PRIMARY KEY (`id`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
CREATE TABLE IF NOT EXISTS `view_writers` (
  `id` bigint NOT NULL,
  `seq` bigint NOT NULL,
  `verdicts` blob NOT NULL,
  PRIMARY KEY (`id`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
CREATE TABLE IF NOT EXISTS `site` (
  `id` bigint NOT NULL,
  `identity` varchar(255) NOT NULL,
  `secret` blob NOT NULL,
  `timezone` varchar(255) NOT NULL,
  PRIMARY KEY (`id`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
CREATE TABLE IF NOT EXISTS `view_days` (
  `id` bigint NOT NULL,
  `views` bigint NOT NULL,
  PRIMARY KEY (`id`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
CREATE TABLE IF NOT EXISTS `view_counts` (
  `id` bigint NOT NULL,
  `views` bigint NOT NULL,
  `undated` bigint NOT NULL DEFAULT 0,
  `trend` bigint NOT NULL DEFAULT 0,
  PRIMARY KEY (`id`),
  INDEX `viewcount_views` (`views`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
CREATE TABLE IF NOT EXISTS `imported_days` (
  `id` bigint NOT NULL,
  `views` bigint NOT NULL,
  PRIMARY KEY (`id`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
CREATE TABLE IF NOT EXISTS `imported_totals` (
  `id` bigint NOT NULL,
  `total` bigint NOT NULL,
  `dated` bigint NOT NULL,
  PRIMARY KEY (`id`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
CREATE TABLE IF NOT EXISTS `post_catalog` (
  `id` bigint NOT NULL,
  `version` bigint NOT NULL,
  `listing` bigint NOT NULL,
  PRIMARY KEY (`id`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
CREATE TABLE IF NOT EXISTS `posts` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `external_id` varchar(255) NULL,
  `slug` longtext NOT NULL,
  `slug_key` varchar(768) NOT NULL,
  `title` varchar(255) NOT NULL,
  `body` longtext NOT NULL,
  `status` enum('DRAFT','PUBLISHED') NOT NULL,
  `created_at` datetime(6) NOT NULL,
  `published_at` datetime(6) NULL,
  `updated_at` datetime(6) NOT NULL,
  `revision` bigint NOT NULL DEFAULT 0,
  `author_id` bigint NULL,
  PRIMARY KEY (`id`),
  UNIQUE INDEX `external_id` (`external_id`),
  UNIQUE INDEX `slug_key` (`slug_key`),
  INDEX `post_status_published_at` (`status`, `published_at`),
  INDEX `post_author_id_status_published_at` (`author_id`, `status`, `published_at`),
  INDEX `post_revision` (`revision`),
  CONSTRAINT `posts_users_author` FOREIGN KEY (`author_id`) REFERENCES `users` (`id`) ON DELETE SET NULL
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
CREATE TABLE IF NOT EXISTS `comments` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `body` longtext NOT NULL,
  `created_at` datetime(6) NOT NULL,
  `author_id` bigint NULL,
  `post_id` bigint NOT NULL,
  PRIMARY KEY (`id`),
  INDEX `comment_post_id` (`post_id`),
  INDEX `comment_author_id` (`author_id`),
  CONSTRAINT `comments_users_author` FOREIGN KEY (`author_id`) REFERENCES `users` (`id`) ON DELETE SET NULL,
  CONSTRAINT `comments_posts_comments` FOREIGN KEY (`post_id`) REFERENCES `posts` (`id`) ON DELETE CASCADE
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
CREATE TABLE IF NOT EXISTS `tags` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `name` varchar(255) NOT NULL,
  `name_key` varchar(768) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE INDEX `name_key` (`name_key`)
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
CREATE TABLE IF NOT EXISTS `post_tags` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `post_id` bigint NOT NULL,
  `tag_id` bigint NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE INDEX `posttag_post_id_tag_id` (`post_id`, `tag_id`),
  INDEX `posttag_tag_id_post_id` (`tag_id`, `post_id`),
  CONSTRAINT `post_tags_posts_taggings` FOREIGN KEY (`post_id`) REFERENCES `posts` (`id`) ON DELETE CASCADE,
  CONSTRAINT `post_tags_tags_tag` FOREIGN KEY (`tag_id`) REFERENCES `tags` (`id`) ON DELETE CASCADE
) CHARSET utf8mb4 COLLATE utf8mb4_bin;

INSERT IGNORE INTO `post_catalog` (`id`, `version`, `listing`) VALUES (1, 0, 0);
INSERT IGNORE INTO `view_ledger` (`id`, `epoch`, `batch`, `token`, `version`) VALUES (1, 0, 0, '', 0);

-- +goose Up
CREATE TABLE `post_catalog` (
  `id` integer NOT NULL,
  `version` integer NOT NULL,
  `listing` integer NOT NULL,
  PRIMARY KEY (`id`)
);
CREATE TABLE `comments` (
  `id` integer NOT NULL PRIMARY KEY AUTOINCREMENT,
  `body` text NOT NULL,
  `created_at` datetime NOT NULL,
  `author_id` integer NULL,
  `post_id` integer NOT NULL,
  CONSTRAINT `comments_users_author` FOREIGN KEY (`author_id`) REFERENCES `users` (`id`) ON DELETE SET NULL,
  CONSTRAINT `comments_posts_comments` FOREIGN KEY (`post_id`) REFERENCES `posts` (`id`) ON DELETE CASCADE
);
CREATE INDEX `comment_post_id` ON `comments` (`post_id`);
CREATE INDEX `comment_author_id` ON `comments` (`author_id`);
CREATE TABLE `deleted_posts` (
  `id` integer NOT NULL,
  `revision` integer NOT NULL,
  `deleted_at` datetime NOT NULL,
  `purged` bool NOT NULL DEFAULT (false),
  PRIMARY KEY (`id`)
);
CREATE INDEX `deletedpost_revision` ON `deleted_posts` (`revision`);
CREATE TABLE `imported_days` (
  `id` integer NOT NULL,
  `views` integer NOT NULL,
  PRIMARY KEY (`id`)
);
CREATE TABLE `imported_totals` (
  `id` integer NOT NULL,
  `total` integer NOT NULL,
  `dated` integer NOT NULL,
  PRIMARY KEY (`id`)
);
CREATE TABLE `view_ledger` (
  `id` integer NOT NULL,
  `epoch` integer NOT NULL,
  `batch` integer NOT NULL,
  `token` text NOT NULL,
  `version` integer NOT NULL,
  PRIMARY KEY (`id`)
);
CREATE TABLE `parked_calls` (
  `id` integer NOT NULL,
  `payload` text NOT NULL,
  PRIMARY KEY (`id`)
);
CREATE TABLE `posts` (
  `id` integer NOT NULL PRIMARY KEY AUTOINCREMENT,
  `external_id` text NULL,
  `slug` text NOT NULL,
  `slug_key` text NOT NULL,
  `title` text NOT NULL,
  `body` text NOT NULL,
  `status` text NOT NULL,
  `created_at` datetime NOT NULL,
  `published_at` datetime NULL,
  `updated_at` datetime NOT NULL,
  `revision` integer NOT NULL DEFAULT (0),
  `author_id` integer NULL,
  CONSTRAINT `posts_users_author` FOREIGN KEY (`author_id`) REFERENCES `users` (`id`) ON DELETE SET NULL
);
CREATE UNIQUE INDEX `posts_external_id_key` ON `posts` (`external_id`);
CREATE UNIQUE INDEX `posts_slug_key_key` ON `posts` (`slug_key`);
CREATE INDEX `post_status_published_at` ON `posts` (`status`, `published_at`);
CREATE INDEX `post_author_id_status_published_at` ON `posts` (`author_id`, `status`, `published_at`);
CREATE INDEX `post_revision` ON `posts` (`revision`);
CREATE TABLE `post_tags` (
  `id` integer NOT NULL PRIMARY KEY AUTOINCREMENT,
  `post_id` integer NOT NULL,
  `tag_id` integer NOT NULL,
  CONSTRAINT `post_tags_posts_taggings` FOREIGN KEY (`post_id`) REFERENCES `posts` (`id`) ON DELETE CASCADE,
  CONSTRAINT `post_tags_tags_tag` FOREIGN KEY (`tag_id`) REFERENCES `tags` (`id`) ON DELETE CASCADE
);
CREATE UNIQUE INDEX `posttag_post_id_tag_id` ON `post_tags` (`post_id`, `tag_id`);
CREATE INDEX `posttag_tag_id_post_id` ON `post_tags` (`tag_id`, `post_id`);
CREATE TABLE `site` (
  `id` integer NOT NULL,
  `identity` text NOT NULL,
  `secret` blob NOT NULL,
  `timezone` text NOT NULL,
  PRIMARY KEY (`id`)
);
CREATE TABLE `tags` (
  `id` integer NOT NULL PRIMARY KEY AUTOINCREMENT,
  `name` text NOT NULL,
  `name_key` text NOT NULL
);
CREATE UNIQUE INDEX `tags_name_key_key` ON `tags` (`name_key`);
CREATE TABLE `users` (
  `id` integer NOT NULL PRIMARY KEY AUTOINCREMENT,
  `name` text NOT NULL,
  `subject` text NULL
);
CREATE UNIQUE INDEX `users_subject_key` ON `users` (`subject`);
CREATE INDEX `user_name` ON `users` (`name`);
CREATE TABLE `view_counts` (
  `id` integer NOT NULL,
  `views` integer NOT NULL,
  `undated` integer NOT NULL DEFAULT (0),
  `trend` integer NOT NULL DEFAULT (0),
  PRIMARY KEY (`id`)
);
CREATE INDEX `viewcount_views` ON `view_counts` (`views`);
CREATE TABLE `view_days` (
  `id` integer NOT NULL,
  `views` integer NOT NULL,
  PRIMARY KEY (`id`)
);
CREATE TABLE `view_rollups` (
  `id` integer NOT NULL,
  `board` integer NOT NULL,
  `post_id` integer NOT NULL,
  `views` integer NOT NULL,
  PRIMARY KEY (`id`)
);
CREATE INDEX `viewrollup_board_views` ON `view_rollups` (`board`, `views`);
CREATE TABLE `view_pending` (
  `id` integer NOT NULL,
  `day` integer NOT NULL,
  `views` integer NOT NULL,
  `at` integer NOT NULL,
  PRIMARY KEY (`id`)
);
CREATE TABLE `view_writers` (
  `id` integer NOT NULL,
  `seq` integer NOT NULL,
  `verdicts` blob NOT NULL,
  PRIMARY KEY (`id`)
);

INSERT INTO `post_catalog` (`id`, `version`, `listing`) VALUES (1, 0, 0);
INSERT INTO `view_ledger` (`id`, `epoch`, `batch`, `token`, `version`) VALUES (1, 0, 0, '', 0);

-- +goose Up
CREATE TABLE `sales` (
  `id` integer NOT NULL PRIMARY KEY AUTOINCREMENT,
  `title` text NOT NULL,
  `stock` integer NOT NULL,
  `sold` integer NOT NULL DEFAULT (0),
  `starts_at` datetime NULL,
  `ends_at` datetime NULL,
  `closed` bool NOT NULL DEFAULT (false),
  `settled` bool NOT NULL DEFAULT (false),
  `post_id` integer NULL,
  CONSTRAINT `sales_posts_post` FOREIGN KEY (`post_id`) REFERENCES `posts` (`id`) ON DELETE SET NULL
);
CREATE INDEX `sale_settled` ON `sales` (`settled`);
CREATE INDEX `sale_post_id` ON `sales` (`post_id`);
CREATE TABLE `sale_orders` (
  `id` integer NOT NULL PRIMARY KEY AUTOINCREMENT,
  `place` integer NOT NULL,
  `subject` text NOT NULL,
  `ticket` integer NOT NULL,
  `claimed_at` datetime NOT NULL,
  `sale_id` integer NOT NULL,
  CONSTRAINT `sale_orders_sales_orders` FOREIGN KEY (`sale_id`) REFERENCES `sales` (`id`) ON DELETE NO ACTION
);
CREATE UNIQUE INDEX `saleorder_sale_id_place` ON `sale_orders` (`sale_id`, `place`);
CREATE UNIQUE INDEX `saleorder_sale_id_subject` ON `sale_orders` (`sale_id`, `subject`);

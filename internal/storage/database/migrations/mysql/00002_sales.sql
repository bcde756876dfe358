-- +goose Up
CREATE TABLE IF NOT EXISTS `sales` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `title` varchar(255) NOT NULL,
  `stock` bigint NOT NULL,
  `sold` bigint NOT NULL DEFAULT 0,
  `starts_at` datetime(6) NULL,
  `ends_at` datetime(6) NULL,
  `closed` bool NOT NULL DEFAULT false,
  `settled` bool NOT NULL DEFAULT false,
  `post_id` bigint NULL,
  PRIMARY KEY (`id`),
  INDEX `sale_settled` (`settled`),
  INDEX `sale_post_id` (`post_id`),
  CONSTRAINT `sales_posts_post` FOREIGN KEY (`post_id`) REFERENCES `posts` (`id`) ON DELETE SET NULL
) CHARSET utf8mb4 COLLATE utf8mb4_bin;
CREATE TABLE IF NOT EXISTS `sale_orders` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `place` bigint NOT NULL,
  `subject` varbinary(1020) NOT NULL,
  `ticket` bigint NOT NULL,
  `claimed_at` datetime(6) NOT NULL,
  `sale_id` bigint NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE INDEX `saleorder_sale_id_place` (`sale_id`, `place`),
  UNIQUE INDEX `saleorder_sale_id_subject` (`sale_id`, `subject`),
  CONSTRAINT `sale_orders_sales_orders` FOREIGN KEY (`sale_id`) REFERENCES `sales` (`id`) ON DELETE NO ACTION
) CHARSET utf8mb4 COLLATE utf8mb4_bin;

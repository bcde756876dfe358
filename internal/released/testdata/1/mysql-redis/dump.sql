
/*!40101 SET @OLD_CHARACTER_SET_CLIENT=@@CHARACTER_SET_CLIENT */;
/*!40101 SET @OLD_CHARACTER_SET_RESULTS=@@CHARACTER_SET_RESULTS */;
/*!40101 SET @OLD_COLLATION_CONNECTION=@@COLLATION_CONNECTION */;
/*!40101 SET NAMES utf8mb4 */;
/*!40103 SET @OLD_TIME_ZONE=@@TIME_ZONE */;
/*!40103 SET TIME_ZONE='+00:00' */;
/*!40014 SET @OLD_UNIQUE_CHECKS=@@UNIQUE_CHECKS, UNIQUE_CHECKS=0 */;
/*!40014 SET @OLD_FOREIGN_KEY_CHECKS=@@FOREIGN_KEY_CHECKS, FOREIGN_KEY_CHECKS=0 */;
/*!40101 SET @OLD_SQL_MODE=@@SQL_MODE, SQL_MODE='NO_AUTO_VALUE_ON_ZERO' */;
/*!40111 SET @OLD_SQL_NOTES=@@SQL_NOTES, SQL_NOTES=0 */;
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `comments` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `body` longtext COLLATE utf8mb4_bin NOT NULL,
  `created_at` datetime(6) NOT NULL,
  `author_id` bigint DEFAULT NULL,
  `post_id` bigint NOT NULL,
  PRIMARY KEY (`id`),
  KEY `comment_post_id` (`post_id`),
  KEY `comment_author_id` (`author_id`),
  CONSTRAINT `comments_posts_comments` FOREIGN KEY (`post_id`) REFERENCES `posts` (`id`) ON DELETE CASCADE,
  CONSTRAINT `comments_users_author` FOREIGN KEY (`author_id`) REFERENCES `users` (`id`) ON DELETE SET NULL
) ENGINE=InnoDB AUTO_INCREMENT=6 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `comments` VALUES
(1,'First!','2027-01-05 10:19:06.265764',4,1),
(2,'Thanks.\n<b>Really</b>.','2027-01-05 10:19:06.285776',1,1),
(3,'写得好 👍','2027-01-05 10:19:06.317290',5,2),
(4,'On a draft.','2027-01-05 10:19:06.342025',4,6);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `deleted_posts` (
  `id` bigint NOT NULL,
  `revision` bigint NOT NULL,
  `deleted_at` datetime(6) NOT NULL,
  `purged` tinyint(1) NOT NULL DEFAULT '0',
  PRIMARY KEY (`id`),
  KEY `deletedpost_revision` (`revision`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `deleted_posts` VALUES
(9,11,'2027-01-05 10:19:06.684283',1);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `imported_days` (
  `id` bigint NOT NULL,
  `views` bigint NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `imported_days` VALUES
(1068816,100),
(1069348,20),
(1069394,30),
(1069395,7),
(1069398,11),
(2117924,25),
(2117939,5),
(2117967,40),
(2117973,9),
(3166546,60),
(3166550,2),
(6312274,500);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `imported_totals` (
  `id` bigint NOT NULL,
  `total` bigint NOT NULL,
  `dated` bigint NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `imported_totals` VALUES
(1,1000,168),
(2,0,79),
(3,0,62),
(4,5000000000,0),
(6,0,500);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `parked_calls` (
  `id` bigint NOT NULL,
  `payload` longtext COLLATE utf8mb4_bin NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `parked_calls` VALUES
(1111710867278577106,'{\"writer\":1111710867278577106,\"seq\":1,\"epoch\":204713608514125,\"batch\":1,\"catalog\":11,\"resent\":true,\"day\":20823,\"views\":[{\"post\":3,\"visit\":2273341443443508698,\"at\":1799144353112},{\"post\":3,\"visit\":3627715178796995123,\"at\":1799144353112},{\"post\":3,\"visit\":16493888729300741019,\"at\":1799144353112}]}'),
(2063414350522488284,'{\"writer\":2063414350522488284,\"seq\":1,\"epoch\":204713608514125,\"batch\":1,\"catalog\":11,\"resent\":true,\"day\":20823,\"views\":[{\"post\":4,\"visit\":17404810268951085543,\"at\":1799144352099},{\"post\":4,\"visit\":774933407374401864,\"at\":1799144352099}]}');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `post_catalog` (
  `id` bigint NOT NULL,
  `version` bigint NOT NULL,
  `listing` bigint NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `post_catalog` VALUES
(1,11,11);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `post_tags` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `post_id` bigint NOT NULL,
  `tag_id` bigint NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `posttag_post_id_tag_id` (`post_id`,`tag_id`),
  KEY `posttag_tag_id_post_id` (`tag_id`,`post_id`),
  CONSTRAINT `post_tags_posts_taggings` FOREIGN KEY (`post_id`) REFERENCES `posts` (`id`) ON DELETE CASCADE,
  CONSTRAINT `post_tags_tags_tag` FOREIGN KEY (`tag_id`) REFERENCES `tags` (`id`) ON DELETE CASCADE
) ENGINE=InnoDB AUTO_INCREMENT=9 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `post_tags` VALUES
(1,1,1),
(2,1,2),
(4,2,1),
(3,2,3),
(5,3,4),
(6,6,5),
(7,7,1);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `posts` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `external_id` varchar(255) COLLATE utf8mb4_bin DEFAULT NULL,
  `slug` longtext COLLATE utf8mb4_bin NOT NULL,
  `slug_key` varchar(768) COLLATE utf8mb4_bin NOT NULL,
  `title` varchar(255) COLLATE utf8mb4_bin NOT NULL,
  `body` longtext COLLATE utf8mb4_bin NOT NULL,
  `status` enum('DRAFT','PUBLISHED') COLLATE utf8mb4_bin NOT NULL,
  `created_at` datetime(6) NOT NULL,
  `published_at` datetime(6) DEFAULT NULL,
  `updated_at` datetime(6) NOT NULL,
  `revision` bigint NOT NULL DEFAULT '0',
  `author_id` bigint DEFAULT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `slug_key` (`slug_key`),
  UNIQUE KEY `external_id` (`external_id`),
  KEY `post_status_published_at` (`status`,`published_at`),
  KEY `post_author_id_status_published_at` (`author_id`,`status`,`published_at`),
  KEY `post_revision` (`revision`),
  CONSTRAINT `posts_users_author` FOREIGN KEY (`author_id`) REFERENCES `users` (`id`) ON DELETE SET NULL
) ENGINE=InnoDB AUTO_INCREMENT=10 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `posts` VALUES
(1,'cms-1','go-generics','go-generics','Go generics','# Types\n\n\"Quoted\", a \\ and a	tab.','PUBLISHED','2027-01-05 10:19:05.421086','2025-03-01 08:00:00.000000','2027-01-05 10:19:05.421086',1,1),
(2,NULL,'博客/你好','博客/你好','你好，世界 🌏','正文 🎉','PUBLISHED','2027-01-05 10:19:05.461196','2026-09-30 16:30:00.000000','2027-01-05 10:19:05.461196',2,2),
(3,'cms-é','café','café','Crème brûlée, \"à la\" café','','PUBLISHED','2027-01-05 10:19:05.489142','2026-11-02 10:00:00.123000','2027-01-05 10:19:05.489142',3,3),
(4,NULL,'archive','archive','=Archive','','PUBLISHED','2027-01-05 10:19:05.505607','2019-05-05 05:05:05.000000','2027-01-05 10:19:05.505607',4,NULL),
(5,NULL,'unread','unread','Unread','','PUBLISHED','2027-01-05 10:19:05.521419','2026-12-01 00:00:00.000000','2027-01-05 10:19:05.521419',5,1),
(6,NULL,'draft','draft','Withdrawn','Not yet.','DRAFT','2027-01-05 10:19:05.542897','2026-12-02 00:00:00.000000','2027-01-05 10:19:06.661778',10,3),
(7,NULL,'future-stored','future-stored','Dated 2099, with stored views','','PUBLISHED','2027-01-05 10:19:05.565548','2099-01-01 00:00:00.000000','2027-01-05 10:19:05.565548',7,NULL),
(8,NULL,'future-buffered','future-buffered','Dated 2099, with buffered views','','PUBLISHED','2027-01-05 10:19:05.589900','2099-06-01 00:00:00.000000','2027-01-05 10:19:05.589900',8,NULL);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `sale_orders` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `place` bigint NOT NULL,
  `subject` varbinary(1020) NOT NULL,
  `ticket` bigint NOT NULL,
  `claimed_at` datetime(6) NOT NULL,
  `sale_id` bigint NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `saleorder_sale_id_place` (`sale_id`,`place`),
  UNIQUE KEY `saleorder_sale_id_subject` (`sale_id`,`subject`),
  CONSTRAINT `sale_orders_sales_orders` FOREIGN KEY (`sale_id`) REFERENCES `sales` (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=4 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `sale_orders` VALUES
(1,1,0x626F62,4124366585398064923,'2027-01-05 10:19:06.817360',1),
(2,2,0xE99FA9E6A285E6A285,8106530749587550211,'2027-01-05 10:19:06.837480',1),
(3,1,0x616461,5187182247821348162,'2027-01-05 10:19:06.875995',2);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `sales` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `title` varchar(255) COLLATE utf8mb4_bin NOT NULL,
  `stock` bigint NOT NULL,
  `sold` bigint NOT NULL DEFAULT '0',
  `starts_at` datetime(6) DEFAULT NULL,
  `ends_at` datetime(6) DEFAULT NULL,
  `closed` tinyint(1) NOT NULL DEFAULT '0',
  `settled` tinyint(1) NOT NULL DEFAULT '0',
  `post_id` bigint DEFAULT NULL,
  PRIMARY KEY (`id`),
  KEY `sale_settled` (`settled`),
  KEY `sale_post_id` (`post_id`),
  CONSTRAINT `sales_posts_post` FOREIGN KEY (`post_id`) REFERENCES `posts` (`id`) ON DELETE SET NULL
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `sales` VALUES
(1,'签名本 ✍',5,2,'2027-01-01 00:00:00.000000','2099-01-01 00:00:00.000000',0,0,2),
(2,'Stickers',2,1,NULL,'2027-01-05 10:19:06.906543',1,0,NULL);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `site` (
  `id` bigint NOT NULL,
  `identity` varchar(255) COLLATE utf8mb4_bin NOT NULL,
  `secret` blob NOT NULL,
  `timezone` varchar(255) COLLATE utf8mb4_bin NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `site` VALUES
(1,'GHVEFVPAV24YRXYEPWDFZPXWS5',0x5A49524B4C46494F485A51355645324F59414B4E55373334504F,'Asia/Shanghai');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `tags` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `name` varchar(255) COLLATE utf8mb4_bin NOT NULL,
  `name_key` varchar(768) COLLATE utf8mb4_bin NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `name_key` (`name_key`)
) ENGINE=InnoDB AUTO_INCREMENT=6 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `tags` VALUES
(1,'Go','go'),
(2,'Redis','redis'),
(3,'中文','中文'),
(4,'Cuisine','cuisine'),
(5,'Secret','secret');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `users` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `name` varchar(255) COLLATE utf8mb4_bin NOT NULL,
  `subject` varchar(255) COLLATE utf8mb4_bin DEFAULT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `subject` (`subject`),
  KEY `user_name` (`name`)
) ENGINE=InnoDB AUTO_INCREMENT=6 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `users` VALUES
(1,'Ada','ada'),
(2,'李雷',NULL),
(3,'Zoë',NULL),
(4,'Bob','bob'),
(5,'韩梅梅','韩梅梅');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `view_counts` (
  `id` bigint NOT NULL,
  `views` bigint NOT NULL,
  `undated` bigint NOT NULL DEFAULT '0',
  `trend` bigint NOT NULL DEFAULT '0',
  PRIMARY KEY (`id`),
  KEY `viewcount_views` (`views`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `view_counts` VALUES
(1,1003,832,1799178581563015),
(2,81,0,1799165946373000),
(3,63,0,1799144346373000),
(4,5000000000,5000000000,0),
(6,504,0,1799187546373000),
(7,6,0,1799200181563015);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `view_days` (
  `id` bigint NOT NULL,
  `views` bigint NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `view_days` VALUES
(20240,100),
(20772,45),
(20787,5),
(20815,40),
(20818,590),
(20819,7),
(20821,9),
(20822,13),
(20823,16);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `view_ledger` (
  `id` bigint NOT NULL,
  `epoch` bigint NOT NULL,
  `batch` bigint NOT NULL,
  `token` varchar(255) COLLATE utf8mb4_bin NOT NULL,
  `version` bigint NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `view_ledger` VALUES
(1,204713608514125,1,'2IVDYZ6UHTCYP7BBZKRY6UA7ID',4);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `view_pending` (
  `id` bigint NOT NULL,
  `day` int NOT NULL,
  `views` bigint NOT NULL,
  `at` bigint NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `view_pending` VALUES
(1,20823,2,1799144349374),
(3,20823,4,1799144349374);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `view_rollups` (
  `id` bigint NOT NULL,
  `board` int NOT NULL,
  `post_id` bigint NOT NULL,
  `views` bigint NOT NULL,
  PRIMARY KEY (`id`),
  KEY `viewrollup_board_views` (`board`,`views`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `view_rollups` VALUES
(22254115346186241,20240,1,100),
(22839055532163073,20772,1,20),
(22839055532163074,20772,2,25),
(22855548206579714,20787,2,5),
(22886334532157442,20815,2,40),
(22889633067040769,20818,1,30),
(22889633067040771,20818,3,60),
(22889633067040774,20818,6,500),
(22890732578668545,20819,1,7),
(22892931601924098,20821,2,9),
(22894031113551873,20822,1,11),
(22894031113551875,20822,3,2),
(22895130625179649,20823,1,3),
(22895130625179650,20823,2,2),
(22895130625179651,20823,3,1),
(22895130625179654,20823,6,4),
(22895130625179655,20823,7,6),
(1175169022883266561,1068810,1,100),
(1175753963069243393,1069342,1,20),
(1175753963069243394,1069342,2,25),
(1175777052813426690,1069363,2,5),
(1175807839139004417,1069391,1,37),
(1175807839139004418,1069391,2,49),
(1175807839139004419,1069391,3,60),
(1175807839139004422,1069391,6,500),
(1175815535720398849,1069398,1,14),
(1175815535720398850,1069398,2,2),
(1175815535720398851,1069398,3,3),
(1175815535720398854,1069398,6,4),
(1175815535720398855,1069398,7,6),
(2328097124559880193,2117392,1,100),
(2328666671583068161,2117910,1,20),
(2328666671583068162,2117910,2,30),
(2328699656931901441,2117940,1,30),
(2328699656931901442,2117940,2,40),
(2328699656931901443,2117940,3,60),
(2328699656931901446,2117940,6,500),
(2328733741792362497,2117971,1,21),
(2328733741792362498,2117971,2,11),
(2328733741792362499,2117971,3,3),
(2328733741792362502,2117971,6,4),
(2328733741792362503,2117971,7,6),
(3480852602910932993,3165817,1,100),
(3481253924655071233,3166182,1,50),
(3481253924655071234,3166182,2,70),
(3481253924655071235,3166182,3,60),
(3481253924655071238,3166182,6,500),
(3481655246399209473,3166547,1,21),
(3481655246399209474,3166547,2,11),
(3481655246399209475,3166547,3,3),
(3481655246399209478,3166547,6,4),
(3481655246399209479,3166547,7,6);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `view_visits` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `at` bigint NOT NULL,
  `hashes` blob NOT NULL,
  PRIMARY KEY (`id`),
  KEY `viewvisit_at` (`at`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `view_visits` VALUES
(1,1799144349374,0x2CDDA6A9CC025B09C1405E489668BA1E1C4F88FD9F20F7629335C98822270778AD2C59E7741A8343B986FBA788B0F2ED);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `view_writers` (
  `id` bigint NOT NULL,
  `seq` bigint NOT NULL,
  `verdicts` blob NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `view_writers` VALUES
(2145250076787339481,1,0x313131313131);
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!40101 SET character_set_client = utf8mb4 */;
CREATE TABLE `viewrank_migrations` (
  `id` bigint unsigned NOT NULL AUTO_INCREMENT,
  `version_id` bigint NOT NULL,
  `is_applied` tinyint(1) NOT NULL,
  `tstamp` datetime DEFAULT CURRENT_TIMESTAMP,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=5 DEFAULT CHARSET=utf8mb3;
/*!40101 SET character_set_client = @saved_cs_client */;

INSERT INTO `viewrank_migrations` VALUES
(1,0,1,'2027-01-05 10:19:04'),
(2,1,1,'2027-01-05 10:19:05'),
(3,2,1,'2027-01-05 10:19:05'),
(4,3,1,'2027-01-05 10:19:05');
/*!40103 SET TIME_ZONE=@OLD_TIME_ZONE */;

/*!40101 SET SQL_MODE=@OLD_SQL_MODE */;
/*!40014 SET FOREIGN_KEY_CHECKS=@OLD_FOREIGN_KEY_CHECKS */;
/*!40014 SET UNIQUE_CHECKS=@OLD_UNIQUE_CHECKS */;
/*!40101 SET CHARACTER_SET_CLIENT=@OLD_CHARACTER_SET_CLIENT */;
/*!40101 SET CHARACTER_SET_RESULTS=@OLD_CHARACTER_SET_RESULTS */;
/*!40101 SET COLLATION_CONNECTION=@OLD_COLLATION_CONNECTION */;
/*!40111 SET SQL_NOTES=@OLD_SQL_NOTES */;


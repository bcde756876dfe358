-- +goose Up
ALTER TABLE `posts` MODIFY `status` enum('DRAFT','PUBLISHED','SCHEDULED') NOT NULL;

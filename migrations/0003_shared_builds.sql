CREATE TABLE `build_objects` (
	`build` text NOT NULL,
	`key` text NOT NULL,
	`hash` text,
	`bytes` integer NOT NULL,
	PRIMARY KEY(`build`, `key`)
);
--> statement-breakpoint
CREATE INDEX `build_objects_by_key` ON `build_objects` (`key`);--> statement-breakpoint
CREATE INDEX `build_objects_by_hash` ON `build_objects` (`hash`);--> statement-breakpoint
ALTER TABLE `builds` ADD `outline` text DEFAULT '' NOT NULL;--> statement-breakpoint
ALTER TABLE `builds` ADD `keptUntil` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `sessions` ADD `chain` integer;--> statement-breakpoint
UPDATE `builds` SET `outline` = 'builds/' || `hash` || '/whole', `keptUntil` = (unixepoch() + 3600) * 1000;--> statement-breakpoint
INSERT INTO `build_objects` (`build`, `key`, `bytes`)
SELECT `hash`, 'builds/' || `hash` || '/' || `value`, 0 FROM `builds`, json_each('["whole", "line", "view"]');--> statement-breakpoint
INSERT INTO `jobs` (`id`, `task`, `dueAt`) SELECT 'sweep-builds', '{"kind":"sweep-builds"}', 0 FROM `builds` LIMIT 1;

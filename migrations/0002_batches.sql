CREATE TABLE `batches` (
	`arrival` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`session` integer NOT NULL,
	`key` text NOT NULL,
	`pieces` text NOT NULL,
	FOREIGN KEY (`session`) REFERENCES `sessions`(`arrival`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `batches_by_session` ON `batches` (`session`);--> statement-breakpoint
ALTER TABLE `sessions` ADD `creator` text DEFAULT 'owner' NOT NULL;--> statement-breakpoint
ALTER TABLE `sessions` ADD `played` integer DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE `sessions` ADD `indexHash` text;--> statement-breakpoint
ALTER TABLE `sessions` ADD `mends` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
INSERT INTO `batches` (`arrival`, `session`, `key`, `pieces`)
SELECT `arrival`, `session`, `key`, json_array(json_object(
	'track', `track`, 'seq', `seq`, 'startTick', `startTick`, 'endTick', `endTick`,
	'keyframe', json(iif(`keyframe`, 'true', 'false')), 'final', json(iif(`final`, 'true', 'false')),
	'hash', `hash`, 'offset', 0, 'bytes', `bytes`
)) FROM `pieces`;--> statement-breakpoint
DROP TABLE `pieces`;--> statement-breakpoint
UPDATE `sessions` SET `played` = `inputs` > 0, `creator` = iif(`build` != 'observed', 'room', 'owner');

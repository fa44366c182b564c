CREATE TABLE `bugs` (
	`id` text PRIMARY KEY NOT NULL,
	`game` text NOT NULL,
	`kind` text NOT NULL,
	`system` text NOT NULL,
	`ordinal` integer,
	`message` text NOT NULL,
	`file` text,
	`line` integer,
	`status` text DEFAULT 'open' NOT NULL,
	`unproven` text,
	`sessions` integer DEFAULT 0 NOT NULL,
	`firstBuild` text NOT NULL,
	`firstSeenAt` integer NOT NULL,
	`lastBuild` text NOT NULL,
	`lastSeenAt` integer NOT NULL,
	`filedAt` integer NOT NULL,
	`fixedBuild` text,
	`fixedSince` integer,
	`reportedIn` integer,
	`cause` text,
	`news` text,
	FOREIGN KEY (`reportedIn`) REFERENCES `sessions`(`arrival`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE UNIQUE INDEX `bugs_by_place` ON `bugs` (`game`,`kind`,`system`,`ordinal`);--> statement-breakpoint
CREATE INDEX `bugs_by_session` ON `bugs` (`reportedIn`);--> statement-breakpoint
CREATE TABLE `publications` (
	`number` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`game` text NOT NULL,
	`build` text NOT NULL,
	FOREIGN KEY (`build`) REFERENCES `builds`(`hash`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE UNIQUE INDEX `publications_by_build` ON `publications` (`build`,`game`);--> statement-breakpoint
CREATE TABLE `sightings` (
	`bug` text NOT NULL,
	`session` integer NOT NULL,
	`tick` integer NOT NULL,
	`build` text NOT NULL,
	`failure` text NOT NULL,
	`publication` integer DEFAULT 0 NOT NULL,
	`triedBuild` text NOT NULL,
	`triedUntil` integer DEFAULT 0 NOT NULL,
	PRIMARY KEY(`session`, `bug`),
	FOREIGN KEY (`bug`) REFERENCES `bugs`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`session`) REFERENCES `sessions`(`arrival`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `sightings_by_bug` ON `sightings` (`bug`,publication desc,`session`);--> statement-breakpoint
CREATE INDEX `sightings_by_build` ON `sightings` (`build`);--> statement-breakpoint
CREATE TABLE `webhooks` (
	`game` text PRIMARY KEY NOT NULL,
	`url` text NOT NULL
);
--> statement-breakpoint
INSERT INTO `publications` (`game`, `build`) SELECT `slug`, `build` FROM `games` WHERE `build` IN (SELECT `hash` FROM `builds`);--> statement-breakpoint
INSERT INTO `jobs` (`id`, `task`, `session`, `dueAt`)
	SELECT 'file-bugs:' || `id`, json_object('kind', 'file-bugs', 'session', `id`), `arrival`, 0 FROM `sessions`
	WHERE `arrival` IN (SELECT `session` FROM `flags` WHERE `kind` IN ('fault', 'invariant', 'report'))
		OR `arrival` IN (SELECT `session` FROM `labels` WHERE `type` = 'event' AND `value` = 'view-error');

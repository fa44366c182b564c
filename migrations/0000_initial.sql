CREATE TABLE `builds` (
	`hash` text PRIMARY KEY NOT NULL,
	`manifest` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `flags` (
	`session` integer NOT NULL,
	`tick` integer NOT NULL,
	`kind` text NOT NULL,
	`message` text NOT NULL,
	FOREIGN KEY (`session`) REFERENCES `sessions`(`arrival`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `flags_by_session` ON `flags` (`session`,`tick`);--> statement-breakpoint
CREATE TABLE `games` (
	`slug` text PRIMARY KEY NOT NULL,
	`build` text,
	`example` integer DEFAULT false NOT NULL,
	`maxSessions` integer,
	`maxBytes` integer,
	`maxAgeDays` real
);
--> statement-breakpoint
CREATE TABLE `jobs` (
	`id` text PRIMARY KEY NOT NULL,
	`task` text NOT NULL,
	`session` integer,
	`dueAt` integer,
	`lease` text,
	`leasedUntil` integer DEFAULT 0 NOT NULL,
	`attempts` integer DEFAULT 0 NOT NULL,
	`progress` real DEFAULT 0 NOT NULL,
	`error` text,
	FOREIGN KEY (`session`) REFERENCES `sessions`(`arrival`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `jobs_by_session` ON `jobs` (`session`);--> statement-breakpoint
CREATE INDEX `jobs_by_time` ON `jobs` (`dueAt`);--> statement-breakpoint
CREATE INDEX `jobs_by_lease` ON `jobs` (`leasedUntil`);--> statement-breakpoint
CREATE TABLE `labels` (
	`session` integer NOT NULL,
	`type` text NOT NULL,
	`value` text NOT NULL,
	`startedAt` integer NOT NULL,
	PRIMARY KEY(`session`, `type`, `value`),
	FOREIGN KEY (`session`) REFERENCES `sessions`(`arrival`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `labels_by_value` ON `labels` (`type`,`value`,`startedAt`,`session`);--> statement-breakpoint
CREATE TABLE `pieces` (
	`arrival` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`session` integer NOT NULL,
	`track` text NOT NULL,
	`seq` integer NOT NULL,
	`startTick` integer NOT NULL,
	`endTick` integer NOT NULL,
	`keyframe` integer DEFAULT false NOT NULL,
	`final` integer DEFAULT false NOT NULL,
	`hash` text NOT NULL,
	`key` text NOT NULL,
	`bytes` integer NOT NULL,
	FOREIGN KEY (`session`) REFERENCES `sessions`(`arrival`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE UNIQUE INDEX `pieces_by_address` ON `pieces` (`session`,`track`,`seq`);--> statement-breakpoint
CREATE TABLE `players` (
	`session` integer NOT NULL,
	`id` text NOT NULL,
	`name` text NOT NULL,
	`tick` integer NOT NULL,
	PRIMARY KEY(`session`, `id`),
	FOREIGN KEY (`session`) REFERENCES `sessions`(`arrival`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `purges` (
	`prefix` text NOT NULL,
	`dueAt` integer NOT NULL,
	PRIMARY KEY(`prefix`, `dueAt`)
);
--> statement-breakpoint
CREATE INDEX `purges_by_time` ON `purges` (`dueAt`);--> statement-breakpoint
CREATE TABLE `sessions` (
	`arrival` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`id` text NOT NULL,
	`life` integer DEFAULT 0 NOT NULL,
	`game` text NOT NULL,
	`room` text NOT NULL,
	`header` text,
	`build` text,
	`startedAt` integer NOT NULL,
	`heardAt` integer DEFAULT 0 NOT NULL,
	`startTick` integer DEFAULT 0 NOT NULL,
	`endTick` integer DEFAULT 0 NOT NULL,
	`lastSeq` integer DEFAULT 0 NOT NULL,
	`ticks` integer DEFAULT 0 NOT NULL,
	`segments` integer DEFAULT 0 NOT NULL,
	`trackSegments` integer DEFAULT 0 NOT NULL,
	`inputs` integer DEFAULT 0 NOT NULL,
	`bytes` integer DEFAULT 0 NOT NULL,
	`trackBytes` integer DEFAULT 0 NOT NULL,
	`hasKeyframe` integer DEFAULT false NOT NULL,
	`ended` integer DEFAULT false NOT NULL,
	`kept` integer DEFAULT false NOT NULL,
	`flagged` integer DEFAULT false NOT NULL,
	`epoch` integer DEFAULT 0 NOT NULL,
	`stitched` text,
	`checked` integer DEFAULT 0 NOT NULL,
	`doomed` integer DEFAULT false NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `sessions_by_id` ON `sessions` (`id`);--> statement-breakpoint
CREATE INDEX `sessions_by_start` ON `sessions` (`startedAt`);--> statement-breakpoint
CREATE INDEX `sessions_by_game` ON `sessions` (`game`,`startedAt`);--> statement-breakpoint
CREATE INDEX `sessions_by_room` ON `sessions` (`room`,`startedAt`);--> statement-breakpoint
CREATE INDEX `sessions_by_build` ON `sessions` (`build`,`startedAt`);--> statement-breakpoint
CREATE INDEX `sessions_flagged` ON `sessions` (`startedAt`) WHERE flagged;--> statement-breakpoint
CREATE INDEX `sessions_kept` ON `sessions` (`startedAt`) WHERE kept;--> statement-breakpoint
CREATE INDEX `sessions_by_arrival` ON `sessions` (`game`,`arrival`,`bytes`);--> statement-breakpoint
CREATE INDEX `sessions_doomed` ON `sessions` (`doomed`) WHERE doomed;--> statement-breakpoint
CREATE TABLE `table_files` (
	`session` integer NOT NULL,
	`name` text NOT NULL,
	`fromTick` integer NOT NULL,
	`toTick` integer NOT NULL,
	`rev` integer NOT NULL,
	`key` text NOT NULL,
	`bytes` integer NOT NULL,
	`report` text NOT NULL,
	`superseded` integer DEFAULT false NOT NULL,
	`usedAt` integer NOT NULL,
	`expiresAt` integer NOT NULL,
	PRIMARY KEY(`session`, `name`, `fromTick`, `toTick`, `rev`),
	FOREIGN KEY (`session`) REFERENCES `sessions`(`arrival`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `table_files_by_expiry` ON `table_files` (`expiresAt`);--> statement-breakpoint
CREATE TABLE `tombstones` (
	`id` text PRIMARY KEY NOT NULL,
	`life` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `tracks` (
	`session` integer NOT NULL,
	`kind` text NOT NULL,
	`producer` text NOT NULL,
	`cutTick` integer,
	`cutReason` text,
	PRIMARY KEY(`session`, `kind`, `producer`),
	FOREIGN KEY (`session`) REFERENCES `sessions`(`arrival`) ON UPDATE no action ON DELETE cascade
);

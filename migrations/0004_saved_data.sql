CREATE TABLE `save_cursors` (
	`session` text PRIMARY KEY NOT NULL,
	`tick` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `saved_players` (
	`game` text NOT NULL,
	`player` text NOT NULL,
	`name` text NOT NULL,
	`version` text NOT NULL,
	PRIMARY KEY(`game`, `player`)
);
--> statement-breakpoint
CREATE TABLE `saved_values` (
	`game` text NOT NULL,
	`player` text NOT NULL,
	`field` text NOT NULL,
	`value` text NOT NULL,
	`score` real,
	PRIMARY KEY(`game`, `player`, `field`)
);
--> statement-breakpoint
CREATE INDEX `saved_values_by_score` ON `saved_values` (`game`,`field`,`score`) WHERE score is not null;
import type { Command } from "commander";
import type { SessionItem } from "../../room/protocol/session.ts";
import {
  type JsonOption,
  type PlatformOptions,
  withExamples,
  withJson,
  withPlatform,
} from "../terminal/options.ts";
import { print, printJson } from "../terminal/output.ts";
import { route } from "./client.ts";
import { usePlatform } from "./connect.ts";

interface SessionChange {
  name: string;
  description: string;
  method: "PUT" | "DELETE";
  /** What follows `/sessions/:id`. */
  suffix: string;
  /** Ends the sentence that starts with the session's id. */
  outcome: string;
  /** Whether the argument may be left out, and then means the last session. */
  harmless: boolean;
}

/** Registers a command that changes one session through one route. */
export function registerSessionChange(program: Command, change: SessionChange): void {
  const command = program.command(change.name).description(change.description);
  const about = 'a session\'s id, or "last"';
  if (change.harmless) command.argument("[session]", about, "last");
  else command.argument("<session>", about);
  withExamples(withJson(withPlatform(command)), `${change.name} last`).action(
    (session: string, options: PlatformOptions & JsonOption) =>
      usePlatform(options, async (platform) => {
        const path = route`/sessions/${session}` + change.suffix;
        const answer = await platform.json<SessionItem | { session: string }>(change.method, path);
        if (options.json) printJson(answer);
        else print(`Session ${"id" in answer ? answer.id : answer.session} ${change.outcome}.`);
      }),
  );
}

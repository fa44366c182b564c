import type { Command } from "commander";
import { registerSessionChange } from "../platform/session-change.ts";

export function register(program: Command): void {
  registerSessionChange(program, {
    name: "keep",
    description: "Pin a session, so that the sweep never removes it",
    method: "PUT",
    suffix: "/keep",
    outcome: "is kept",
    harmless: true,
  });
}

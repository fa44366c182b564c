import type { Command } from "commander";
import { registerSessionChange } from "../platform/session-change.ts";

export function register(program: Command): void {
  registerSessionChange(program, {
    name: "delete",
    description: "Delete a session, with its recording and tables",
    method: "DELETE",
    suffix: "",
    outcome: "is deleted",
    harmless: false,
  });
}

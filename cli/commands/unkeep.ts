import type { Command } from "commander";
import { registerSessionChange } from "../platform/session-change.ts";

export function register(program: Command): void {
  registerSessionChange(program, {
    name: "unkeep",
    description: "Unpin a session, so that the sweep may remove it",
    method: "DELETE",
    suffix: "/keep",
    outcome: "is no longer kept",
    harmless: true,
  });
}

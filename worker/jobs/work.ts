import type { ErrorCode, TickreelError } from "../../room/errors.ts";
import type { Env } from "../env.ts";

const PASSING_ERRORS: ErrorCode[] = ["unavailable", "simulation-lost", "internal"];

/** What a job is given. */
export interface Work {
  env: Env;
  /** Saves the share done, from 0 to 1, and renews the lease, so call it often. It throws once the job is no longer wanted. */
  onProgress(share?: number): Promise<void>;
}

/** Nothing when the job is done, or how long to wait before it runs again. */
export type Result = { againInMs: number } | undefined;

/** Whether another attempt may well succeed. */
export function isPassing({ code }: TickreelError): boolean {
  return PASSING_ERRORS.includes(code);
}

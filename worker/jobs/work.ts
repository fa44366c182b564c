import type { ErrorCode, TickreelError } from "../../room/errors.ts";
import type { Env } from "../env.ts";

const PASSING_ERRORS: ErrorCode[] = ["unavailable", "simulation-lost", "internal"];

/** What a job is given. */
export interface Work {
  env: Env;
  /** Call it often: it keeps the lease, and throws once the job is no longer wanted. The share is from 0 to 1. */
  onProgress(share?: number): Promise<void>;
}

/** Nothing when the job is done, or how long to wait before it runs again. */
export type Result = { againInMs: number } | undefined;

/** Whether another attempt may well succeed. */
export function isPassing({ code }: TickreelError): boolean {
  return PASSING_ERRORS.includes(code);
}

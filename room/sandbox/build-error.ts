import { type ErrorCode, messageOf, TickreelError } from "../errors.ts";

/** What a build threw, as the host's own error. A build has its own copy of the class, so `instanceof` misses it. */
export function errorFromBuild(thrown: unknown): TickreelError {
  if (thrown instanceof TickreelError) return thrown;
  const coded = thrown instanceof Error && thrown.name === "TickreelError" && "code" in thrown;
  // Only the engine throws under that name, and codes are never withdrawn.
  return new TickreelError(coded ? (thrown.code as ErrorCode) : "game-fault", messageOf(thrown), {
    cause: thrown,
  });
}

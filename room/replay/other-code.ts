import type { Description } from "../abi/description.ts";
import { schemaChanges } from "../engine/schema.ts";
import { TickreelError } from "../errors.ts";
import { OBSERVED_BUILD } from "../recording/segment.ts";
import type { Stream } from "../recording/stream.ts";

/** Refuses an observed session, for work that needs to play inputs. `task` completes "cannot". */
export function requireInputs({ header }: Stream, task: string): void {
  if (header.build !== OBSERVED_BUILD) return;
  throw new TickreelError(
    "observed-session",
    `cannot ${task}: session ${header.session} was observed, so it holds states and no inputs`,
  );
}

/** Refuses code whose worlds cannot be compared with the recorded ones. Inputs may differ: those show as they are played. */
export function requireSameFields(recorded: Description, other: Description, advice: string): void {
  const changes = schemaChanges({ ...recorded, inputs: {} }, { ...other, inputs: {} });
  if (changes.length === 0) return;
  const list = changes.map(({ message }) => message).join(", ");
  throw new TickreelError(
    "schema-mismatch",
    `the schema has changed since the recording: ${list}; ${advice}`,
  );
}

/** Refuses another game altogether, on which no recorded input would be played and so none could fail. */
export function requireSameGame(recorded: Description, other: Description): void {
  const types = Object.keys(recorded.inputs);
  if (recorded.name === other.name || types.length === 0) return;
  if (types.some((type) => Object.hasOwn(other.inputs, type))) return;
  throw new TickreelError(
    "schema-mismatch",
    `the session is of ${recorded.name}, and ${other.name} takes none of its inputs; name the folder of ${recorded.name}`,
  );
}

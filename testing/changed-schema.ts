import { SandboxCache } from "../cli/sources/sandbox-cache.ts";
import { schemaChanges } from "../room/engine/schema.ts";
import { TickreelError } from "../room/errors.ts";
import type { Recording } from "../room/recording/file.ts";
import type { Coverage } from "../room/recording/stream.ts";
import { findFieldDifference } from "../room/replay/pinpoint.ts";
import { leftOutWarnings, sharedFieldsOf } from "../room/replay/shared-fields.ts";
import { startAt } from "../room/replay/start.ts";
import type { Sandbox } from "../room/sandbox/sandbox.ts";
import type { ReplayOptions } from "./types.ts";

/** How a recording plays on code with other fields, whose checksums say nothing. */
export interface SchemaComparison {
  /** For each stretch that has one, the first tick at which a field that both builds have differs. */
  divergences: { tick: number }[];
  warnings: string[];
}

/**
 * Runs the recorded build, in a sandbox, beside code whose fields have changed. Gives nothing where the recorded
 * checksums will do. Throws `schema-mismatch` for a change that loses something, unless that is allowed.
 */
export async function compareChangedSchema(
  { stream, build }: Recording,
  { stretches }: Coverage,
  other: Sandbox,
  { allowSchemaChange = false }: ReplayOptions,
): Promise<SchemaComparison | undefined> {
  if (!build) return undefined;
  const [before, after] = [build.info.description, other.info.description];
  const changes = schemaChanges({ ...before, inputs: {} }, { ...after, inputs: {} });
  if (changes.length === 0) return undefined;
  if (!allowSchemaChange && changes.some(({ breaking }) => breaking)) {
    throw new TickreelError(
      "schema-mismatch",
      `the schema has changed since the recording: ${changes.map(({ message }) => message).join(", ")}; give a renamed field { was: "oldName" }, or pass { allowSchemaChange: true } to play the inputs all the same`,
    );
  }
  const sandboxes = new SandboxCache();
  const sandbox = sandboxes.sandboxOf(build);
  const divergences: SchemaComparison["divergences"] = [];
  try {
    for (const stretch of stretches) {
      const start = await startAt(stream, stretch);
      const specs = { expected: { ...start, sandbox }, actual: { ...start, sandbox: other } };
      const difference = await findFieldDifference(stream, specs, stretch);
      if (difference) divergences.push({ tick: difference.tick });
    }
  } finally {
    await sandboxes.close();
  }
  return { divergences, warnings: leftOutWarnings(sharedFieldsOf(before, after)) };
}

/* Finds the last change to a value, and the system, input and line that made it. */

import type { Stage } from "../abi/simulation.ts";
import type { Snapshot } from "../abi/snapshot.ts";
import { GLOBALS, kindsOf } from "../engine/schema.ts";
import { TickreelError } from "../errors.ts";
import { OBSERVED_BUILD } from "../recording/segment.ts";
import { type Stream, type Stretch, stretchAt } from "../recording/stream.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { entitiesOf } from "./difference.ts";
import {
  type Edit,
  type Explanation,
  editsOf,
  explanationText,
  readSubject,
  UNTRACED,
} from "./explanation.ts";
import { type LastChange, lastChangeIn, type Subject } from "./last-change.ts";
import { Playback } from "./playback.ts";
import { driftWarnings } from "./wording.ts";

export type { Explanation };

const MAX_LISTED_ENTITIES = 12;

export const OBSERVED_WARNING =
  "The session was observed, so the system, the input and the line cannot be known.";

export interface WhyOptions {
  stream: Stream;
  sandbox: Sandbox;
  /** The entity. The globals are 0. */
  id: number;
  /** A field, `owner`, or a vector's component such as `pos_x`. */
  field: string;
  tick: number;
}

function unknownEntity({ id, tick, sandbox }: WhyOptions, world: Snapshot): TickreelError {
  const hasGlobals = GLOBALS in kindsOf(sandbox.info.description);
  const living = [...entitiesOf(world).values()].slice(hasGlobals ? 0 : 1);
  const listed = living
    .toSorted((a, b) => Math.abs(a.id - id) - Math.abs(b.id - id))
    .slice(0, MAX_LISTED_ENTITIES)
    .sort((a, b) => a.id - b.id)
    .map((entity) => `${entity.def} ${entity.id}`);
  if (living.length > listed.length) listed.push(`${living.length - listed.length} more`);
  const message = `no entity ${id} has been seen by tick ${tick}, which has ${listed.join(", ") || "no entities"}`;
  return new TickreelError("unknown-entity", message);
}

/** Looks back a keyframe at a time, so that a recent change costs little however long the session is. */
async function lookBack(playback: Playback, options: WhyOptions): Promise<LastChange & { stretch: Stretch }> {
  const { stream, sandbox, tick } = options;
  let subject: Subject | undefined;
  for (let toTick = tick; ; ) {
    const { coverage } = playback;
    const stretch = stretchAt(coverage, tick, stream.header.session);
    const start = stretch.segments.findLast(({ keyframe, startTick }) => keyframe && startTick < toTick);
    const fromTick = start?.startTick ?? stretch.fromTick;
    const last = await lastChangeIn(playback, sandbox.info.description, options, { fromTick, toTick });
    // An unreadable segment came to light, so the stretch is shorter than it seemed.
    if (coverage !== playback.coverage) continue;
    subject = last.subject ?? subject;
    if (last.changedAt !== undefined || fromTick === stretch.fromTick) return { ...last, subject, stretch };
    toTick = fromTick;
  }
}

/** The last change to a value at or before a tick: who made it, from what to what, and on which line. */
export async function why(options: WhyOptions): Promise<Explanation> {
  const { stream, sandbox, id } = options;
  const { description } = sandbox.info;
  const observed = stream.header.build === OBSERVED_BUILD;
  const playback = new Playback(stream, sandbox);

  async function worldAt(tick: number): Promise<Snapshot> {
    await playback.seek(tick);
    return playback.simulation.snapshot();
  }

  async function editsAt(subject: Subject, tick: number, stretch: Stretch): Promise<Edit[]> {
    const world = await worldAt(Math.max(stretch.fromTick, tick - 1));
    const read = (from: Snapshot): unknown =>
      readSubject(description, subject, entitiesOf(from).get(id)?.[subject.field]);
    const value = read(world);
    if (tick === stretch.fromTick) {
      const seed = observed ? undefined : (await stream.segment(stretch.segments[0]?.seq ?? 0))?.seed;
      if (seed === undefined) return [{ ...UNTRACED, type: "unknown", before: null, after: value }];
      const initial = readSubject(
        description,
        subject,
        subject.def === GLOBALS ? description.globals[subject.field]?.default : null,
      );
      const edits = editsOf(description, subject, await sandbox.traceSetup(seed), initial);
      return edits.length > 0
        ? edits
        : [{ ...UNTRACED, type: "spawn", system: "setup", before: null, after: value }];
    }
    const stages: Stage[] = (await playback.simulation.trace(await playback.cuesAt(tick))).stages;
    const edits = editsOf(description, subject, stages, value);
    if (edits.length > 0) return edits;
    const next = await playback.simulation.snapshot();
    const [was, is] = [world, next].map((each) => entitiesOf(each).has(id));
    return [
      { ...UNTRACED, type: was ? (is ? "write" : "despawn") : "spawn", before: value, after: read(next) },
    ];
  }

  try {
    const { subject, stretch, changedAt: tick = stretch.fromTick } = await lookBack(playback, options);
    if (!subject) throw unknownEntity(options, await worldAt(options.tick));
    const earlier = await editsAt(subject, tick, stretch);
    // `editsAt` always gives at least one.
    const edit = earlier.pop() as Edit;
    const field = subject.axis ? `${subject.field}_${subject.axis}` : subject.field;
    const found = { tick, def: subject.def, id, field, ...edit, earlier };
    const warnings = driftWarnings(playback.fidelity);
    if (observed) warnings.push(OBSERVED_WARNING);
    return { ...found, message: explanationText(found), warnings };
  } finally {
    await playback.close();
  }
}

import { z } from "zod";
import { TickreelError } from "../../room/errors.ts";
import { type Edit, type Explanation, explanationText } from "../../room/replay/explanation.ts";
import { verify } from "../../room/replay/verify.ts";
import { why } from "../../room/replay/why.ts";
import { listWrites, type Write, type WriteList, type WritesOptions } from "../../room/replay/writes.ts";
import { refuseAbsent, resolveKey } from "../query/lifetimes.ts";
import { clip, MAX_PAGE_ITEMS, takePage } from "../query/page.ts";
import type { SessionReader } from "../query/reader.ts";
import { keyOf, readTag } from "../query/tags.ts";
import { type Moment, rangeOf, secondsAt, tickOf } from "../query/time.ts";
import { key, moment, period, tag } from "./arguments.ts";
import { loadOtherCode, sessionTool, type Tool } from "./tool.ts";

/** The command's names, `entity` and `field`, are taken as well as the other tools' `key` and `tag`. */
interface WhyQuestion extends Moment {
  key?: string;
  tag?: string;
  entity?: number | string;
  field?: string;
  all?: boolean;
  from?: number;
  fromTick?: number;
}

/** Of the other writes in the tick, an answer has the latest so many. */
const MAX_EARLIER = 10;

function clipEdit<E extends Edit>(edit: E): E {
  return { ...edit, before: clip(edit.before), after: clip(edit.after) };
}

function shorten(explanation: Explanation): Explanation & { moreEarlier?: number } {
  const earlier = explanation.earlier.slice(-MAX_EARLIER);
  return {
    ...clipEdit(explanation),
    earlier: earlier.map(clipEdit),
    moreEarlier: explanation.earlier.length - earlier.length || undefined,
    message: explanationText({ ...explanation, earlier }),
  };
}

/** The latest writes that fit in one answer. A tick's writes stay together, so that the next answer can end at the tick before. */
async function latestWrites(options: WritesOptions): Promise<WriteList> {
  const list = await listWrites({ ...options, limit: MAX_PAGE_ITEMS });
  const latestFirst = list.writes.map(clipEdit).reverse();
  const { items } = await takePage(
    latestFirst.map((write, index): [number[], Write] => [[index], write]),
    {},
  );
  const leftOut = latestFirst[items.length];
  if (!leftOut) return { ...list, writes: items.reverse() };
  const whole = items.filter(({ tick }) => tick > leftOut.tick);
  const writes = (whole.length > 0 ? whole : items).reverse();
  return { ...list, writes, fromTick: writes[0]?.tick ?? leftOut.tick, cut: true };
}

async function explain(reader: SessionReader, question: WhyQuestion): Promise<object> {
  const { stream, description, session } = reader;
  const entity = String(question.key ?? question.entity ?? "");
  const name = question.tag ?? question.field;
  if (entity === "" || name === undefined) {
    throw new TickreelError("invalid-request", "why needs a key (or entity) and a tag (or field)");
  }
  const tick = tickOf(stream, question);
  const named = /^-?\d+$/.test(entity) ? undefined : await resolveKey(reader, entity);
  if (named) readTag(description, named.def, name);
  const id = named?.id ?? Number(entity);
  const { all, from, fromTick } = question;
  if (!all && (from ?? fromTick) !== undefined)
    throw new TickreelError("invalid-request", "from and fromTick need all: true");
  const options = { stream, sandbox: session.sandbox, id, field: name, tick };
  const asking: Promise<Explanation | WriteList> = all
    ? latestWrites({ ...options, fromTick: rangeOf(stream, { from, fromTick }).fromTick })
    : why(options);
  const explanation = await asking.catch((error: unknown) => {
    const isUnknown = error instanceof TickreelError && error.code === "unknown-entity";
    if (named && isUnknown) return refuseAbsent(reader, entity, { fromTick: tick, toTick: tick });
    throw error;
  });
  // The id is that of an entity of another kind.
  if (named && explanation.def !== named.def)
    await refuseAbsent(reader, entity, { fromTick: tick, toTick: tick });
  if ("writes" in explanation) return { key: keyOf(explanation), ...explanation };
  return { key: keyOf(explanation), t: secondsAt(stream, explanation.tick), ...shorten(explanation) };
}

/** The tools that trace a value, or a divergence, to the code that caused it. */
export const CAUSE_TOOLS: Tool[] = [
  sessionTool({
    name: "why",
    title: "Explain a value",
    description:
      "Finds the last change to one value at or before a moment: its tick, the system or the player's input that " +
      "made it, the values before and after, and the file and line of the game's source. earlier lists the other " +
      "writes of that tick, in order. This is the step from a bad value to its cause: open that line, then ask " +
      "why of the values it reads. An observed session has no code, so it gives only the tick and the values.",
    input: {
      key: key.optional(),
      tag: tag.optional(),
      entity: z.union([z.int(), z.string()]).optional().describe("Instead of key: the entity's id"),
      field: z.string().optional().describe("Instead of tag"),
      ...moment,
      all: z
        .boolean()
        .optional()
        .describe(
          "List every write up to the moment, as writes. If cut is true, earlier ones come before the answer's fromTick",
        ),
      from: period.from.describe("With all: seconds of play, where the list starts"),
      fromTick: period.fromTick,
    },
    ask: explain,
  }),
  sessionTool({
    name: "verify_session",
    title: "Verify a session",
    description:
      "Replays the whole session and says whether it matches what was played (ok). If not, cause is damaged, " +
      "nondeterministic, incomplete-state or code-changed, first names the tick, entity, field and system, and " +
      "message says what to change. Use it when an answer warns of a divergence. A bug in the game's rules " +
      "replays exactly, so it is not a finding here.",
    input: {
      with: z
        .string()
        .optional()
        .describe(
          "A game's folder, to find where its present code diverges from the recording. Only over stdio",
        ),
    },
    async ask({ stream, session: { sandbox, live } }, question, archive) {
      const other = await loadOtherCode(archive, question.with);
      const verdict = await verify({ stream, sandbox, live, other });
      const { first } = verdict;
      return {
        ...verdict,
        first: first && { ...first, expected: clip(first.expected), actual: clip(first.actual) },
      };
    },
  }),
];

import { describeSession } from "../analysis/query/overview.ts";
import { SessionReader } from "../analysis/query/reader.ts";
import { findState } from "../analysis/query/spans.ts";
import { cpuTimed, medians, type Row } from "./measure.ts";
import { recordScenario, type Session } from "./session.ts";

const ROUNDS = 7;
const ENTITIES_PER_BOT = 100;

/** The condition holds for most moving bodies from some tick on, so every row is read and many spans are open. */
const QUERIES = {
  describe_session: (reader: SessionReader) => describeSession(reader, {}),
  find_state: (reader: SessionReader) => findState(reader, { def: "body", tag: "x", op: ">", value: 5 }),
};

async function cpuMs(session: Session, query: (reader: SessionReader) => Promise<unknown>): Promise<number> {
  const reader = new SessionReader({ ...session, live: false });
  const ms = await cpuTimed(() => query(reader));
  await reader.close();
  return ms;
}

export async function* measure(): AsyncGenerator<Row> {
  const crowd = (entities: number): Promise<Session> =>
    recordScenario({ folder: "bench/games/crowd", seconds: 30, bots: entities / ENTITIES_PER_BOT });
  for (const entities of [100, 500]) {
    const [small, large] = [await crowd(entities), await crowd(10 * entities)];
    for (const [name, query] of Object.entries(QUERIES)) {
      const times = await medians(ROUNDS, {
        ours: () => cpuMs(large, query),
        baseline: () => cpuMs(small, query),
      });
      const what = `${name}, CPU at ${10 * entities} entities`;
      yield { what, against: `${entities} entities`, ...times, unit: "ms", target: { atMost: 11 } };
    }
  }
}

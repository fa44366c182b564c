import { ok } from "node:assert/strict";
import { workerdSandbox } from "../cli/sandbox/workerd.ts";
import { countInputs } from "../room/abi/cue.ts";
import { Playback } from "../room/replay/playback.ts";
import { shrink } from "../room/replay/shrink.ts";
import { verify } from "../room/replay/verify.ts";
import { counted } from "../room/units.ts";
import { medians, type Row, timed } from "./measure.ts";
import { recordScenario, type Session } from "./session.ts";

const ROUNDS = 3;
const MIN_INPUTS = 5000;

/** Times `work` beside one plain replay of the same session, both in workerd as the commands run them. */
async function besideReplay(
  session: Session,
  work: (session: Session) => Promise<unknown>,
): Promise<Omit<Row, "what">> {
  const sandbox = await workerdSandbox(session.build);
  async function replay(): Promise<void> {
    const playback = new Playback(session.stream, sandbox);
    for await (const _step of playback.play());
    await playback.close();
  }
  try {
    const times = await medians(ROUNDS, {
      ours: () => timed(() => work({ ...session, sandbox })),
      baseline: () => timed(replay),
    });
    return { ...times, against: "one replay", unit: "ms" };
  } finally {
    await sandbox.close();
  }
}

export async function* measure(): AsyncGenerator<Row> {
  // With this seed, the bots meet the bug late.
  const market = await recordScenario({ folder: "examples/market", seconds: 200, bots: 4, seed: 9 });
  const { inputsBefore, cues } = await shrink(market);
  ok(inputsBefore >= MIN_INPUTS, `the failure came after only ${inputsBefore} inputs`);
  const what = `Shrink ${counted(inputsBefore, "input")} to ${countInputs(cues)}`;
  yield { what, ...(await besideReplay(market, shrink)) };

  const sumo = await recordScenario({ folder: "games/sumo", seconds: 600, bots: 4 });
  const verifies = async (session: Session): Promise<void> => ok((await verify(session)).ok);
  yield {
    what: "Verify ten minutes of sumo",
    ...(await besideReplay(sumo, verifies)),
    target: { atMost: 4.5 },
  };
}

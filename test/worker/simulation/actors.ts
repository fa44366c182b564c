import { sleep } from "../../../worker/sleep.ts";

/** Plays, drops, resumes and leaves: as the player of that id, or as a new one each time. */
export async function player({ dice, until }, room, id?: string) {
  let resume: string | undefined;
  while (Date.now() < until) {
    const socket = await room.connect(resume, id).catch(() => undefined);
    for (let left = socket?.resume ? dice.below(25) : 0; left > 0; left--) {
      await sleep(dice.below(1000));
      socket.send({ type: "input", input: { type: "add", n: dice.below(1000) } });
      const { status, tick } = socket.seat;
      if (dice.chance(0.2))
        socket.send({ type: "perf", session: status?.session, samples: [{ tick, frameMs: 16 }] });
    }
    const leaves = dice.chance(0.4);
    socket?.close(leaves ? 1000 : 1006);
    resume = leaves ? undefined : socket?.resume;
    await sleep(500 + dice.below(3000));
  }
}

/** Replaces the runtime now and then, with no warning. */
export async function restarter({ cloud, dice, until, counts }) {
  for (await sleep(dice.below(30_000)); Date.now() < until; await sleep(dice.below(30_000))) {
    cloud.restart();
    counts.restarts += 1;
  }
}

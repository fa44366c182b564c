import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import WebSocket from "ws";
import { buildGame } from "../../cli/bundler/build-game.ts";
import { PACKAGE_ROOT } from "../../cli/package-root.ts";
import type { Platform } from "../../cli/platform/client.ts";
import { connect, createGuest, createRoom } from "../../client/index.ts";
import type { SessionItem } from "../../room/protocol/session.ts";

const PICTURE_MS = 16;
const PICTURES = 240;

export async function untilComplete(platform: Platform, session: string): Promise<void> {
  while (!(await platform.json<SessionItem>("GET", `/sessions/${session}`)).complete) await sleep(100);
}

/** Leaves a guest who has won one match, and is in the middle of another, which sleeps. */
export async function leaveMatches(platform: Platform, url: string): Promise<object> {
  await platform.publish(await buildGame(join(PACKAGE_ROOT, "test", "fixtures", "games", "duel")));
  const duel = { url, game: "duel" };
  const guest = await createGuest(duel);
  const score = async (goal: number): Promise<string> => {
    const code = await createRoom({ ...duel, options: { goal } });
    const room = await connect({ ...duel, room: code, name: "Ann", player: guest.token, WebSocket });
    room.send({ type: "point" });
    while (!room.status.asleep && !room.status.ended) await sleep(100);
    room.disconnect();
    return room.session;
  };
  await untilComplete(platform, await score(1));
  return { guest, sleeping: await score(2) };
}

/** Leaves a session of the shooter with a track of what its player saw, and gives its id. */
export async function leaveSeenTrack(platform: Platform, url: string): Promise<string> {
  await platform.publish(await buildGame(join(PACKAGE_ROOT, "games", "shooter")));
  const room = await connect({ url, game: "shooter", room: "seen", name: "Ann", WebSocket });
  await platform.json("POST", "/games/shooter/rooms/seen/control", { json: { action: "add-bot" } });
  for (let picture = 0; picture < PICTURES; picture++) {
    room.world();
    if (picture % 20 === 0) room.send({ type: "move", x: Math.cos(picture), y: Math.sin(picture) });
    if (picture % 50 === 0) room.send({ type: "fire", angle: 1 });
    await sleep(PICTURE_MS);
  }
  await room.leave();
  await untilComplete(platform, room.session);
  return room.session;
}

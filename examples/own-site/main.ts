import { connect, createGuest, createRoom, leaderboard, mountView } from "tickreel/client";
import type game from "../../games/eights/game.ts";

/** Set by `vite.config.ts`. */
declare const TICKREEL_URL: string;

const eights = { url: TICKREEL_URL, game: "eights" };
const address = new URLSearchParams(location.search);

function element(id: string): HTMLElement {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

function say(text: string): void {
  element("status").textContent = text;
}

function sayWhy(error: Error): void {
  say(error.message);
}

/** The same token on every visit makes the same player, with their wins and their seat. */
async function playerToken(): Promise<string> {
  const token = localStorage.getItem("player") ?? (await createGuest(eights)).token;
  localStorage.setItem("player", token);
  return token;
}

async function showLeaders(): Promise<void> {
  const leaders = await leaderboard({ ...eights, by: "wins" });
  const items = leaders.map(({ name, value }) =>
    Object.assign(document.createElement("li"), { textContent: `${name}: ${value}` }),
  );
  element("leaders").replaceChildren(...items);
}

async function openPrivateTable(): Promise<void> {
  address.set("room", await createRoom<typeof game>({ ...eights, options: { turnTimer: false } }));
  location.search = String(address);
}

async function play(): Promise<void> {
  const room = await connect<typeof game>({
    ...eights,
    name: address.get("name") ?? "Guest",
    room: address.get("room") ?? undefined,
    player: await playerToken(),
  });
  // With the room in the address, a reload comes back to the seat, and the link invites a friend.
  address.set("room", room.name);
  history.replaceState(null, "", `?${address}`);
  say(`You are at table ${room.name}`);

  mountView(room, element("stage"));
  room.on("update", () => {
    const [seat] = room.world().owned("seat", room.me);
    element("hand").textContent = seat ? `Cards in your hand: ${seat.hand.length}` : "";
  });
  room.on("connection", (state) => say(room.error?.message ?? `The connection is ${state}`));
  room.on("refusal", ({ message }) => say(message));
  element("report").onclick = () => {
    const { moment } = room;
    const text = prompt("What went wrong?");
    if (text !== null) room.report(text, moment).then(() => say("Thank you"), sayWhy);
  };
}

element("private").onclick = () => openPrivateTable().catch(sayWhy);
Promise.all([play(), showLeaders()]).catch(sayWhy);

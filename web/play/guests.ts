import { z } from "zod";
import { type ConnectOptions, connect, createGuest, SeatInUse, TickreelError } from "../../client/index.ts";
import { local } from "../../client/storage.ts";
import { guestName } from "./guest-name.ts";
import type { Visit } from "./live-room.ts";

const guestsSchema = z.array(z.object({ token: z.string(), name: z.string() }));

type Guest = z.infer<typeof guestsSchema>[number];

const keyOf = (game: string): string => `tickreel:guests:${game}`;

/** This browser's guests of a game. The first is its player, and the others are for further tabs in one room. */
function storedGuests(game: string): Guest[] {
  try {
    return guestsSchema.parse(JSON.parse(local.get(keyOf(game)) ?? "[]"));
  } catch {
    return [];
  }
}

function store(game: string, guests: Guest[]): void {
  local.set(keyOf(game), JSON.stringify(guests));
}

async function addGuest(settings: ConnectOptions): Promise<Guest> {
  const guest = { token: (await createGuest(settings)).token, name: guestName() };
  store(settings.game, [...storedGuests(settings.game), guest]);
  return guest;
}

/** Connects as the first of this browser's guests who is not connected to that room already, or as a new one. */
export async function connectAsGuest(settings: ConnectOptions): Promise<Visit> {
  const { game } = settings;
  let { room } = settings;
  const connectAs = async ({ token, name }: Guest): Promise<Visit> => ({
    room: await connect({ ...settings, room, name: settings.name ?? name, player: token, displace: false }),
    token,
  });
  for (const guest of storedGuests(game)) {
    try {
      return await connectAs(guest);
    } catch (error) {
      if (error instanceof SeatInUse) room = error.room;
      else if (error instanceof TickreelError && error.code === "unauthorized") {
        // Another platform has had this address, as after `dev` on a new state folder.
        store(
          game,
          storedGuests(game).filter(({ token }) => token !== guest.token),
        );
      } else throw error;
    }
  }
  return connectAs(await addGuest(settings));
}

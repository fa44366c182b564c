import type { Survey } from "../../analysis/query/survey.ts";
import type { Entry } from "../../room/abi/entry.ts";
import { countUpTo } from "./by-tick.ts";

/** The entries that a player's client was sent: broadcasts and messages to them, while they had a seat. */
export function sentLog({ log, seatChanges }: Survey, player: string): Entry[] {
  const changes = seatChanges.filter(({ id }) => id === player);
  return log.filter(
    ({ tick, broadcast, to }) =>
      (broadcast || to?.includes(player)) && changes[countUpTo(changes, tick) - 1]?.seated,
  );
}

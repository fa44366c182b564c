import { DelayLine, type Lag } from "../../room/protocol/lag.ts";
import type { Clock, Socket } from "../host.ts";

/* Delays a socket's messages both ways, for `dev --lag`. */

/** Gives a function that runs each call after the simulated delay, in order. */
function delayer(lag: Lag, clock: Clock): (call: () => void) => void {
  const line = new DelayLine(lag, Math.random);
  const waiting: (() => void)[] = [];
  return (call) => {
    waiting.push(call);
    // Whichever timer fires, the oldest call is made, so that rounding cannot change their order.
    clock.after(Math.round(line.arrivalOf(clock.now()) - clock.now()), () => waiting.shift()?.());
  };
}

/** A socket whose messages may be delayed. */
export interface LaggedSocket {
  socket: Socket;
  /** Passes on what the client has sent, or that it has closed. */
  deliver(call: () => void): void;
}

/** Wraps a socket in this lag. With none, nothing is delayed. */
export function withLag(socket: Socket, lag: Lag | undefined, clock: Clock): LaggedSocket {
  if (!lag) return { socket, deliver: (call) => call() };
  const later = delayer(lag, clock);
  return {
    socket: {
      ...socket,
      send: (data) => later(() => socket.send(data)),
      close: (code, reason) => later(() => socket.close(code, reason)),
    },
    deliver: delayer(lag, clock),
  };
}

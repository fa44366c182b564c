import { DelayLine, type Lag } from "../../room/protocol/lag.ts";
import type { Clock, Socket } from "../host.ts";

/** Makes each call when a message that was sent with it would arrive. */
function delayer(lag: Lag, clock: Clock): (call: () => void) => void {
  const line = new DelayLine(lag, Math.random);
  const waiting: (() => void)[] = [];
  return (call) => {
    waiting.push(call);
    // Whichever timer fires, the oldest call is made, so that rounding cannot change their order.
    clock.after(Math.round(line.arrivalOf(clock.now()) - clock.now()), () => waiting.shift()?.());
  };
}

/** A socket as its room hears it. */
export interface Line {
  socket: Socket;
  /** Passes on what the client has sent, or that it has closed. */
  deliver(call: () => void): void;
}

/** The line to a socket: direct, or through the network that `dev --lag` simulates. */
export function lineTo(socket: Socket, lag: Lag | undefined, clock: Clock): Line {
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

import { CLOSE_CODES } from "../../room/protocol/socket.ts";
import type { Socket } from "../host.ts";
import { refuseSocket } from "./connections.ts";

/** The runtime's WebSocket as a room's `Socket`. `state` takes it if it is to hibernate. */
export function socketOf(webSocket: WebSocket, state?: DurableObjectState): Socket {
  // A socket may break before its event is delivered.
  const isOpen = (): boolean => webSocket.readyState === WebSocket.OPEN;
  let isAccepted = false;
  return {
    accept(hibernates) {
      if (isAccepted) return;
      isAccepted = true;
      webSocket.binaryType = "arraybuffer";
      if (hibernates && state) state.acceptWebSocket(webSocket);
      else webSocket.accept();
    },
    send: (data) => void (isOpen() && webSocket.send(data)),
    close(code, reason) {
      if (!isOpen()) return;
      // The runtime lists it until its client answers, and a room that wakes must not take it back.
      webSocket.serializeAttachment(null);
      webSocket.close(code, reason);
    },
    attach: (attachment) => webSocket.serializeAttachment(attachment),
  };
}

/** Accepts a WebSocket only to say why it is refused, since a browser cannot read the answer to a failed upgrade. */
export function refusedUpgrade(error: unknown): Response {
  const { 0: client, 1: server } = new WebSocketPair();
  refuseSocket(socketOf(server), error, CLOSE_CODES.refused);
  return new Response(null, { status: 101, webSocket: client });
}

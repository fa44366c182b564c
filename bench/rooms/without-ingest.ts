import { Outbox } from "../../durable-objects/persistence/outbox.ts";

/* Locally, R2 and D1 run in the room's own process. With this bundled in, a room does all but hand them its segments. */

const { send } = Outbox.prototype;
Outbox.prototype.send = function () {
  return send.call(this, async () => {});
};

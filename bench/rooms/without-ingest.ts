import { Outbox } from "../../durable-objects/outbox.ts";

/* Locally, R2 and D1 run in the room's own process. With this bundled in, a room does all but hand them its segments. */

const { deliver } = Outbox.prototype;
Outbox.prototype.deliver = function (_ingest, onRefusal) {
  return deliver.call(this, async () => {}, onRefusal);
};

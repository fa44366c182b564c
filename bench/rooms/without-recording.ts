import { Journal } from "../../durable-objects/persistence/journal.ts";
import { RoomStore } from "../../durable-objects/persistence/room-store.ts";
import { SessionWriter } from "../../durable-objects/session/session-writer.ts";

/* The product cannot switch recording off, so the baseline is the Worker with this bundled into it. */

const { add } = SessionWriter.prototype;
SessionWriter.prototype.add = function ({ tick, locked }) {
  add.call(this, { tick, locked, cues: [], checksums: [], log: [], failures: [] });
};
Object.defineProperty(SessionWriter.prototype, "dueTick", { value: Infinity });
SessionWriter.prototype.closeIfDue = async () => false;
Journal.prototype.stage = () => {};
RoomStore.prototype.save = () => {};

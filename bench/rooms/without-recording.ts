import { Keeper } from "../../durable-objects/keeper.ts";
import { Saver } from "../../durable-objects/saver.ts";
import { Session } from "../../durable-objects/session.ts";
import { Tape } from "../../durable-objects/tape.ts";

/* The product cannot switch recording off, so the baseline is the Worker with this bundled into it. */

Tape.prototype.add = function ({ tick }) {
  this.recorder.add({ tick, cues: [], checksums: [], log: [], failures: [] });
  if (this.recorder.due) this.recorder.close({});
};
Tape.prototype.close = () => {};
Session.prototype.closeIfDue = async () => {};
Keeper.prototype.saveSoon = () => {};
Saver.prototype.save = async () => {};

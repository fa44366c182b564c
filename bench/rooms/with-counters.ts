import { env } from "cloudflare:workers";
import { Lobby } from "../../durable-objects/lobby-object.ts";
import { Room } from "../../durable-objects/room/room.ts";
import { RoomObject } from "../../durable-objects/room-object.ts";
import { app } from "../../worker/app.ts";
import type { Env } from "../../worker/env.ts";
import { type Counts, noCounts } from "./counts.ts";

/* With this bundled in, the Worker counts each call that Cloudflare bills, and `GET /counts` gives the totals. */

/** What D1 answers for each statement. */
interface Result {
  meta: { rows_read: number; rows_written: number };
}

const counts = noCounts();
// The Worker's own bindings.
const { DB, BUCKET, JOBS, LOADER } = env as Env;

/** Has `observe` called with the first argument and the result of every call of these methods. */
function spy(
  prototype: object,
  methods: string[],
  observe: (argument: unknown, result: unknown) => void,
): void {
  for (const method of methods) {
    const original = Reflect.get(prototype, method);
    if (typeof original !== "function") throw new Error(`there is no method ${method} to count`);
    Reflect.set(prototype, method, function (this: unknown, ...args: unknown[]) {
      const result = original.apply(this, args);
      observe(args[0], result);
      return result;
    });
  }
}

function count(
  prototype: object,
  methods: string[],
  name: keyof Counts,
  size = (_argument: unknown) => 1,
): void {
  spy(prototype, methods, (argument) => {
    counts[name] += size(argument);
  });
}

const sizeOf = (items: unknown): number =>
  typeof items === "string" ? 1 : Object.keys(Object(items)).length;

// The class of an object's storage has no global name, so it is taken from the first room.
const { fetch } = RoomObject.prototype;
RoomObject.prototype.fetch = function (request) {
  if (counts.objectRows === 0) {
    const storage = Object.getPrototypeOf(Reflect.get(this, "ctx").storage);
    count(storage, ["put", "delete"], "objectRows", sizeOf);
    count(storage, ["setAlarm"], "objectRows");
  }
  return fetch.call(this, request);
};
count(Room.prototype, ["receive"], "socketMessages");
count(RoomObject.prototype, ["fetch", "alarm", "flush", "status", "log"], "objectRequests");
count(Lobby.prototype, ["join", "register", "announce", "list", "caps"], "objectRequests");
count(Object.getPrototypeOf(BUCKET), ["put", "list", "createMultipartUpload"], "r2Writes");
count(Object.getPrototypeOf(BUCKET), ["get", "head"], "r2Reads");
count(Object.getPrototypeOf(JOBS), ["sendBatch"], "queueMessages", sizeOf);
count(Object.getPrototypeOf(LOADER), ["get"], "sandboxRequests");
// Every query passes through this private method, and not every public one passes the counts of rows on.
spy(Object.getPrototypeOf(Reflect.get(DB, "alwaysPrimarySession")), ["_send"], async (_path, answer) => {
  const results = [await Promise.resolve(answer).catch(() => [])].flat() as Result[];
  counts.d1Statements += results.length;
  if (results.some(({ meta }) => meta.rows_written > 0)) counts.d1Writes += 1;
  for (const { meta } of results) {
    counts.d1RowsRead += meta.rows_read;
    counts.d1RowsWritten += meta.rows_written;
  }
});

app.get("/counts", (c) => c.json(counts));

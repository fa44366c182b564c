import { gunzipSync } from "node:zlib";
import { expect } from "vitest";
import { stringifyExact } from "../../room/exact-json.ts";

export interface Reachable {
  fetch(path: string, init?: RequestInit): Promise<Response>;
}

/** A recorded segment as it is sent, moved into another session. */
export function moved(segment, session: string, header = {}) {
  const json = JSON.parse(stringifyExact(segment));
  return { ...json, header: { ...json.header, session, ...header } };
}

export function trackOf(
  session: string,
  { producer = "a", seq = 0, startTick = 0, samples = 2, pad = "" } = {},
) {
  return {
    header: { format: "tickreel-track/1", session, kind: "perf", producer, seq, startTick },
    samples: Array.from({ length: samples }, (_, index) => ({
      tick: startTick + index + 1,
      [`frameMs${pad}`]: 16.5,
    })),
  };
}

export async function answerOf(response: Response | Promise<Response>) {
  const { status } = await response;
  return { status, ...(await (await response).json()) };
}

/** Small steps over the HTTP API, as the owner. */
export function apiOf(platform: Reachable, usualGame = "hopper") {
  const call = (method: string, path: string, body?: unknown) =>
    answerOf(platform.fetch(path, { method, body: body === undefined ? undefined : JSON.stringify(body) }));
  const post = (segment, { game = usualGame, room = "r", query = "" } = {}) =>
    call("POST", `/sessions/ingest${query}`, { game, room, segment });
  return {
    call,
    post,
    postBatch: (segments, { game = usualGame, room = "r", query = "" } = {}) =>
      call("POST", `/sessions/ingest${query}`, { game, room, segments }),
    get: (path: string) => call("GET", path),
    async store(segments, session: string, { header = {}, ...where } = {}) {
      for (const segment of segments) {
        expect(await post(moved(segment, session, header), where)).toMatchObject({
          status: 200,
          stored: true,
        });
      }
    },
    ids: async (query = "") => (await call("GET", `/sessions?${query}`)).sessions.map(({ id }) => id),
    async bytes(path: string, init?: RequestInit) {
      const response = await platform.fetch(path, init);
      expect(response.ok, response.ok ? "" : await response.text()).toBe(true);
      return new Uint8Array(await response.arrayBuffer());
    },
  };
}

export const refused = (status: number, code: string, message: string | RegExp = "") => ({
  status,
  error: { code, message: expect.stringMatching(message) },
});

/** A recording's lines, as `zcat` gives them. */
export function linesOf(recording: Uint8Array) {
  return gunzipSync(recording)
    .toString()
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
}

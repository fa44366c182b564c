import { request } from "node:http";
import { gunzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { answerOf, apiOf, moved, refused } from "../../support/ingest.ts";
import { startTestPlatform, TEST_TOKEN } from "../../support/platform.ts";
import { startWithHopper } from "../setting.ts";

const SESSION_READS = [
  "",
  "/recording",
  "/log",
  "/export",
  "/export.parquet",
  "/inputs.parquet",
  "/events.parquet",
  "/perf.parquet",
  "/corrections.parquet",
];
const sessionReads = (id) => SESSION_READS.map((rest) => `GET /sessions/${id}${rest}`);
const otherReads = (hash) => [
  "GET /sessions",
  "GET /games",
  "GET /games/hopper/retention",
  `GET /builds/${hash}`,
];
const changes = (hash) => [
  ...[
    "POST /sessions/ingest",
    "DELETE /sessions/ended",
    "PUT /sessions/ended/keep",
    "DELETE /sessions/ended/keep",
  ],
  ...["POST /sessions/ended/link", "POST /sweep", "PUT /games/hopper", "PUT /games/hopper/retention"],
  ...["POST /games/hopper/token", `PUT /builds/${hash}`, `PUT /builds/${hash}/source`, "GET /owner"],
];
const openToAll = (hash) => ["GET /health", "GET /", "GET /play/hopper", `GET /builds/${hash}/view`];

const holding = (platform, token) => ({
  fetch: (path, init) =>
    fetch(new URL(path, platform.url), {
      ...init,
      headers: token ? { Authorization: `Bearer ${token}` } : {},
    }),
});

async function expectStatus(caller, routes, status) {
  for (const route of routes) {
    const [method, path] = route.split(" ");
    const response = await caller.fetch(path, { method });
    await response.arrayBuffer();
    expect(`${route} ${response.status}`).toBe(`${route} ${status}`);
  }
}

const CODE = "K3X-9F-2AB";

/** The room that a session's item names, and the one in its recording. */
async function roomsTold(caller, id) {
  const recording = await (await caller.fetch(`/sessions/${id}/recording`)).arrayBuffer();
  const [manifest] = String(gunzipSync(recording)).split("\n");
  return [(await apiOf(caller).get(`/sessions/${id}`)).room, JSON.parse(manifest).room];
}

async function start(access) {
  const setting = await startWithHopper({ access });
  await setting.api.store(setting.segments, "ended");
  await setting.api.store([setting.segments[0]], "playing");
  return { ...setting, hash: setting.build.info.hash, anyone: holding(setting.platform) };
}

/** Those of `routes` whose preflight and whose answer a browser would let a page at `origin` have. */
async function sharedWith({ url }, origin: string, routes: string[]) {
  const shared = [];
  for (const route of routes) {
    const [method, path] = route.split(" ");
    const headers = { Origin: origin, "Access-Control-Request-Method": method };
    const answers = await Promise.all(
      ["OPTIONS", method].map((method) => fetch(url + path, { method, headers })),
    );
    if (answers.every(({ headers }) => headers.has("Access-Control-Allow-Origin"))) shared.push(route);
  }
  return shared;
}

describe("deployed", async () => {
  const { platform, api, hash, anyone, segments } = await start("deployed");
  const guarded = [
    ...sessionReads("ended"),
    ...sessionReads("last"),
    "GET /sessions/none",
    ...otherReads(hash),
    ...changes(hash),
  ];

  test("only playing is open", async () => {
    await expectStatus(anyone, openToAll(hash), 200);
    await expectStatus(anyone, guarded, 401);
    await expectStatus(holding(platform, "wrong"), guarded, 401);
    await expectStatus(anyone, [`GET /sessions?link=${TEST_TOKEN}`], 401);
    await expectStatus(platform, [...sessionReads("ended"), ...otherReads(hash), "GET /owner"], 200);
    expect(await api.get("/games/hopper/retention")).toMatchObject({
      maxSessions: 10_000,
      maxBytes: 50 * 1024 ** 3,
    });
  });

  test("a player gets a build's view, sandboxed, and never its code", async () => {
    const response = await anyone.fetch(`/builds/${hash}/view`);
    expect(response.headers.get("Content-Security-Policy")).toBe("sandbox allow-scripts");
    expect(Object.keys(await response.json())).toEqual(["description", "view", "assets"]);
    await expectStatus(anyone, ["GET /examples/index.json", "GET /app/..%2Fexamples%2Findex.json"], 404);
  });

  test("an ingest token sends segments of its own game, and does nothing else", async () => {
    const { token } = await api.call("POST", "/games/hopper/token");
    const ingester = apiOf(holding(platform, token));
    const segment = moved(segments[0], "sent");
    expect(await ingester.post(segment, { game: "other" })).toEqual(
      refused(403, "forbidden", "segments of hopper"),
    );
    expect(await ingester.post(segment, { query: "?import" })).toEqual(refused(403, "forbidden"));
    expect(await ingester.post(segment)).toMatchObject({ status: 200, stored: true });
    await expectStatus(
      holding(platform, token),
      guarded.filter((route) => !route.endsWith("/ingest")),
      403,
    );
    const altered = apiOf(holding(platform, token.replace("hopper", "other")));
    expect((await altered.post(segment, { game: "other" })).status).toBe(401);
  });

  test("a refusal reaches a sender whose body is still on its way", async () => {
    for (const size of [100, 100_000, 5_000_000, 100, 100]) {
      const answer = await answerOf(
        anyone.fetch("/sessions/ingest", { method: "POST", body: Buffer.alloc(size) }),
      );
      expect(answer).toEqual(refused(401, "unauthorized"));
    }
  });

  test("a link reads its one session and that session's tables", async () => {
    const { url, expiresAt } = await api.call("POST", "/sessions/ended/link");
    expect(expiresAt).toBeGreaterThan(Date.now());
    const linked = (search) => ({ fetch: (path, init) => anyone.fetch(path + search, init) });
    const { search, pathname } = new URL(url);
    expect(pathname).toBe("/sessions/ended/export.parquet");
    await expectStatus(linked(search), sessionReads("ended"), 200);
    await expectStatus(
      linked(search),
      [...sessionReads("playing"), ...sessionReads("last"), ...otherReads(hash), ...changes(hash)],
      403,
    );
    await expectStatus(linked(search.replace("ended", "playing")), sessionReads("playing"), 401);
    await expectStatus(
      linked(search.replace(`${expiresAt}`, `${expiresAt + 1}`)),
      sessionReads("ended"),
      401,
    );
  });

  test("a link does not give away the code of a private room", async () => {
    await api.store(segments, "friends", { room: CODE });
    const token = new URL((await api.call("POST", "/sessions/friends/link")).url).searchParams.get("link");
    expect(await roomsTold(holding(platform, token), "friends")).toEqual(["private", "private"]);
    expect(await roomsTold(platform, "friends")).toEqual([CODE, CODE]);
  });

  test("a page on another site may send segments and read by a link, errors included", async () => {
    const from = { Origin: "https://game.example" };
    const preflight = await fetch(`${platform.url}/sessions/ingest`, {
      method: "OPTIONS",
      headers: {
        ...from,
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization",
      },
    });
    expect(preflight.headers.get("Access-Control-Allow-Headers")).toBe("authorization");
    const denied = await fetch(`${platform.url}/sessions/ended`, { headers: from });
    expect([denied.status, denied.headers.get("Access-Control-Allow-Origin")]).toEqual([401, "*"]);
  });

  test("a page on any site may play", async () => {
    const play = ["POST /games/any/join", "POST /games/any/players", "GET /games/any/leaderboard"];
    expect(await sharedWith(platform, "https://game.example", [...play, "GET /games"])).toEqual(play);
  });

  test("with no token configured, nothing else is served", async () => {
    const bare = await startTestPlatform({ access: "deployed", token: null });
    await expectStatus(holding(bare), ["GET /health", "GET /"], 200);
    await expectStatus(holding(bare, "undefined"), guarded, 401);
    expect(await answerOf(bare.fetch("/sessions"))).toEqual(refused(401, "unauthorized", "TICKREEL_TOKEN"));
    await bare.close();
  });
});

describe("locally", async () => {
  const { platform, hash, anyone } = await start("local");

  test("reading is open, and every change needs the token", async () => {
    await expectStatus(
      holding(platform, "stale"),
      [...openToAll(hash), ...sessionReads("playing"), ...otherReads(hash)],
      200,
    );
    await expectStatus(anyone, changes(hash), 401);
    expect(await answerOf(anyone.fetch("/nothing"))).toEqual(refused(404, "not-found", "GET /nothing"));
  });

  test.each([
    [{ Host: "localhost:1" }, 200],
    [{ Host: "192.168.1.20:1", Origin: "http://192.168.1.20:1" }, 200],
    [{ Host: "[::1]:1" }, 200],
    [{ Host: "game.example" }, 403],
    [{ Host: "localhost.game.example" }, 403],
    [{ Host: "127.0.0.1.game.example" }, 403],
    [{ Host: "localhost:1", Origin: "http://localhost:2" }, 403],
    [{ Host: "localhost:1", Origin: "null" }, 403],
  ])("a request with %o gets %i", async (headers, status) => {
    const response = await new Promise((resolve) =>
      request(`${platform.url}/sessions`, { headers }, resolve).end(),
    );
    response.resume();
    expect(response.statusCode).toBe(status);
  });

  test("a page on another port of this machine may play and send segments, but not read", async () => {
    const shared = ["POST /games/any/join", `GET /builds/${hash}/view`, "POST /sessions/ingest"];
    const closed = ["GET /sessions", "GET /games/any/rooms", `GET /builds/${hash}`, "POST /mcp"];
    for (const origin of ["http://localhost:5173", "http://127.0.0.1:3000"])
      expect(await sharedWith(platform, origin, [...shared, ...closed])).toEqual(shared);
    for (const origin of ["https://game.example", "http://localhost.game.example", "null"])
      expect(await sharedWith(platform, origin, [...shared, ...closed])).toEqual([]);
  });
});

test("on a LAN, reading a live session needs the token", async () => {
  const { platform, api, anyone, segments } = await start("lan");
  const failure = {
    tick: 151,
    kind: "invariant",
    system: "s",
    message: "a holds an ace",
    file: null,
    line: null,
    fatal: false,
  };
  await api.store([{ ...segments[1], failures: [failure] }], "playing");
  expect((await apiOf(anyone).get("/sessions?flagged")).sessions).toMatchObject([
    { id: "playing", flags: [] },
  ]);
  await expectStatus(anyone, sessionReads("ended"), 200);
  await expectStatus(anyone, [...sessionReads("playing"), ...sessionReads("last")], 401);
  await expectStatus(platform, sessionReads("playing"), 200);
  await api.store(segments, "friends", { room: CODE });
  expect(await roomsTold(anyone, "friends")).toEqual(["private", "private"]);
});

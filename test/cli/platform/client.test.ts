import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { Platform } from "../../../cli/platform/client.ts";

/** A client of a server that answers its requests with these handlers in turn. */
async function clientOf(...handlers: RequestListener[]) {
  const server = createServer((request, response) => handlers.shift()?.(request, response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return new Platform({ url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` });
}

const hangUp: RequestListener = ({ socket }) => socket.destroy();
const echo: RequestListener = (request, response) =>
  request.pipe(response.setHeader("Content-Type", "application/json"));

test("a request that can be repeated survives a closed socket, and one that cannot is not sent twice", async () => {
  for (const method of ["PUT", "POST"] as const)
    expect(await (await clientOf(hangUp, echo)).json(method, "/", { json: 1 })).toBe(1);
  await expect(
    (await clientOf(hangUp, echo)).json("POST", "/", { json: 1, once: true }),
  ).rejects.toMatchObject({
    code: "unavailable",
  });
});

test("values are spelled as routes read them", async () => {
  const json = [Number.NaN, -0, "$5"];
  expect(await (await clientOf(echo)).json("POST", "/", { json })).toEqual(["NaN", "-0", "$5"]);
});

test("an answer that stops halfway is an error, not a short file", async () => {
  const client = await clientOf(({ socket }, response) => response.write("half", () => socket.end()));
  await expect(client.bytes("/")).rejects.toThrow("hung up in the middle");
});

test("another kind of server at the address is called that", async () => {
  const client = await clientOf((_request, response) => response.end("<h1>Welcome</h1>"));
  await expect(client.json("GET", "/sessions")).rejects.toThrow("not as Tickreel does");
});

test("a token that no header can hold is blamed, and not the network", async () => {
  const client = new Platform({ url: "http://127.0.0.1", token: "“secret”" });
  await expect(client.json("GET", "/owner")).rejects.toMatchObject({
    code: "unauthorized",
    message: expect.stringContaining('no token has the character "“"'),
  });
});

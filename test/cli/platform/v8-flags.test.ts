import { expect, test } from "vitest";
import { Miniflare } from "../../../cli/miniflare.ts";
import { useV8Flags } from "../../../cli/platform/v8-flags.ts";

// A large script makes a config of more segments, and so a table of another length.
test.each([
  [[], 0, "undefined"],
  [["--expose-gc"], 0, "function"],
  [["--single-threaded-gc", "--expose-gc"], 3e6, "function"],
])("the flags %j reach workerd's V8, with a script of %d bytes", async (flags, padding, expected) => {
  useV8Flags(flags);
  const script = `export default { fetch: () => new Response(typeof gc) }; // ${"x".repeat(padding)}`;
  const runtime = new Miniflare({ modules: true, script, cf: false });
  try {
    expect(await (await runtime.dispatchFetch("http://localhost/")).text()).toBe(expected);
  } finally {
    await runtime.dispose();
  }
});

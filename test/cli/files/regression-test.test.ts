import { transformSync } from "esbuild";
import { expect, test } from "vitest";
import { regressionTest } from "../../../cli/files/regression-test.ts";

test("a failure's text and a path stay text in the generated test", async () => {
  const nasty = `"'\`\${1}\\ */ \n\u2028\u202e\x1b[31m</script>`;
  const failure = { system: "alive", message: nasty };
  const source = regressionTest({
    test: "/p/t/a.test.ts",
    recording: `/p/t/${nasty}`,
    game: "/p/g",
    toTick: 9,
    failure,
  });
  expect(source).not.toContain("\x1b");

  const seen = {};
  const modules = {
    resolve: (folder, path) => `${folder}/${path}`,
    expect: () => ({ toEqual() {}, toBe() {} }),
    test: (name, body) => Object.assign(seen, { name, body }),
    openReplay: (...args) => Object.assign(seen, { args, seek: (tick) => Object.assign(seen, { tick }) }),
  };
  const { code } = transformSync(source, {
    loader: "ts",
    format: "cjs",
    define: { "import.meta.dirname": '"here"' },
  });
  new Function("require", code)(() => modules);
  await seen.body();
  expect(seen).toMatchObject({ name: `no longer fails in alive: ${nasty}`, tick: 9 });
  expect(seen.args.slice(0, 2)).toEqual([`here/${nasty}`, "here/../g"]);
});

import { expect, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { inertProgram } from "../support/commands.ts";
import { PAGES, readPage, wordsOf } from "../support/manual.ts";

const everywhere = (pattern) =>
  PAGES.flatMap((page) => Array.from(readPage(page).matchAll(pattern), ([, found]) => found));

async function complaintsAbout(commands) {
  const complaints = [];
  for (const command of commands) {
    const program = await inertProgram();
    await program
      .parseAsync(wordsOf(command), { from: "user" })
      .catch(({ message }) => complaints.push(`${command}: ${message}`));
  }
  return complaints;
}

test("the CLI accepts every command in the manual", async () => {
  const commands = everywhere(/npx tickreel ([a-z](?:"[^"]*"|[^`\n|;&])*)/g);
  expect(commands.length).toBeGreaterThan(20);
  expect(await complaintsAbout(commands)).toEqual([]);
  expect(await complaintsAbout(["why last --entity 1", "export --outt a"])).toHaveLength(2);
});

test("every command's --help has an example, which the CLI accepts", async () => {
  for (const command of (await inertProgram()).commands) {
    let help = "";
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    const examples = Array.from(help.matchAll(/^ {2}tickreel (.*)/gm), ([, example]) => example);
    expect(examples, command.name()).not.toEqual([]);
    expect(await complaintsAbout(examples)).toEqual([]);
  }
});

test("every flag of every command is in the manual", async () => {
  const mentioned = everywhere(/(--[a-z][a-z-]*)/g);
  const flags = (await inertProgram()).commands.flatMap(({ options }) => options.map(({ long }) => long));
  expect(flags.filter((flag) => !mentioned.includes(flag))).toEqual([]);
});

test("every npm script in the manual exists", () => {
  expect(Object.keys(manifest.scripts)).toEqual(expect.arrayContaining(everywhere(/npm run ([\w:-]+)/g)));
});

import type { Command } from "commander";
import { z } from "zod";
import { deployPlatform } from "../deploy/deploy.ts";
import { type JsonOption, parsedBy, withExamples, withJson } from "../terminal/options.ts";
import { print, printJson, warn } from "../terminal/output.ts";

/** What Cloudflare takes as the name of a Worker, a bucket and a queue alike, with room for a suffix. */
const platformNameSchema = z
  .string()
  .regex(
    /^[a-z][a-z0-9-]{1,46}[a-z0-9]$/,
    "Expected 3 to 48 lower-case letters, digits and hyphens, with a letter first and no hyphen last",
  );

async function deploy({
  name,
  dryRun = false,
  examples = false,
  json,
}: JsonOption & { name: string; dryRun?: boolean; examples?: boolean }): Promise<void> {
  const steps: string[] = [];
  const { names, url, newToken } = await deployPlatform({
    name,
    dryRun,
    examples,
    token: process.env.TICKREEL_TOKEN || undefined,
    onStep: (step) => (json ? warn : print)(`${steps.push(step)}. ${step}`),
  });
  if (json) return printJson({ dryRun, steps, ...names, url, token: newToken });
  if (dryRun)
    return print(
      "",
      "This was a dry run: wrangler accepted both Workers, and nothing was sent to Cloudflare.",
    );
  print("", `Deployed${url ? ` at ${url}` : ""}.`);
  if (newToken)
    print(
      "Store the owner's token now; it is not shown again:",
      "",
      `  export TICKREEL_TOKEN=${newToken}`,
      "",
    );
  print(`Next: tickreel publish <game-dir> --url ${url ?? "<url>"}`);
}

export function register(program: Command): void {
  const command = program
    .command("deploy")
    .description("Put the platform on Cloudflare, or update it there")
    .option(
      "--name <name>",
      "names the Workers, the database, the bucket and the queues",
      parsedBy(platformNameSchema),
      "tickreel",
    )
    .option("--examples", "publish the example games too, which anyone can then play")
    .option("--dry-run", "list the steps and check both Workers, with no account");
  withExamples(withJson(command), "deploy --dry-run").action(deploy);
}

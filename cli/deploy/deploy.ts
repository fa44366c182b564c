import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import { TickreelError } from "../../room/errors.ts";
import { randomToken } from "../platform/state.ts";
import { readWranglerConfig } from "../platform/wrangler-config.ts";
import { deployedConfigs, type Names, namesOf } from "./configs.ts";
import { runWrangler } from "./wrangler.ts";

const SECRET = "TICKREEL_TOKEN";

const listSchema = z.array(z.object({ name: z.string(), uuid: z.string().optional() }));

export interface DeploySettings {
  name: string;
  /** Only wrangler's own dry runs are run. They need no account. */
  dryRun: boolean;
  /** Whether the platform publishes the example games. */
  examples: boolean;
  /** The owner's token. Without it, a platform keeps the one it has, or gets a random one. */
  token: string | undefined;
  /** Told of each step before it is taken. */
  onStep(step: string): void;
}

export interface Deployment {
  names: Names;
  url: string | null;
  /** A token that was made just now. Cloudflare never shows it again. */
  newToken: string | null;
}

type Wrangler = (args: string[], stdin?: string) => Promise<string>;

async function list(wrangler: Wrangler, args: string[]): Promise<z.infer<typeof listSchema>> {
  const printed = await wrangler(args);
  // Wrangler may print a remark, such as one on a proxy, before the JSON.
  return listSchema.parse(JSON.parse(printed.slice(printed.search(/^\[/m))));
}

/** Gives the database's id. */
async function ensureDatabase(wrangler: Wrangler, name: string): Promise<string> {
  const find = async (): Promise<string | undefined> =>
    (await list(wrangler, ["d1", "list", "--json"])).find((database) => database.name === name)?.uuid;
  const id = (await find()) ?? (await wrangler(["d1", "create", name]).then(find));
  if (id) return id;
  throw new TickreelError(
    "unavailable",
    `the database ${name} was created, but is not listed yet; run deploy again`,
  );
}

/** Where `info` fails for any other reason than absence, `create` fails too, and says why. */
async function ensure(wrangler: Wrangler, kind: string[], name: string): Promise<void> {
  await wrangler([...kind, "info", name]).catch(() => wrangler([...kind, "create", name]));
}

/** Gives the token, if one had to be made. */
async function ensureToken(wrangler: Wrangler, given: string | undefined): Promise<string | null> {
  const config = ["--config", "main.json"];
  if (!given && (await list(wrangler, ["secret", "list", ...config])).some(({ name }) => name === SECRET))
    return null;
  const token = given ?? randomToken();
  await wrangler(["secret", "put", SECRET, ...config], token);
  return given ? null : token;
}

async function deployFrom(
  folder: string,
  { name, dryRun, examples, token, onStep }: DeploySettings,
): Promise<Deployment> {
  const wrangler: Wrangler = (args, stdin) => runWrangler(folder, args, stdin);
  const config = await readWranglerConfig();
  const names = namesOf(config, name);

  /** Announces a step that changes the account, and takes it unless this is a dry run. */
  async function step<T>(text: string, take: () => Promise<T>): Promise<T | undefined> {
    onStep(text);
    return dryRun ? undefined : take();
  }

  const databaseId = await step(`Create the D1 database ${names.database}, if absent`, () =>
    ensureDatabase(wrangler, names.database),
  );
  await step(`Create the R2 bucket ${names.bucket}, if absent`, () =>
    ensure(wrangler, ["r2", "bucket"], names.bucket),
  );
  await step("Have the bucket take each write near its room (local uploads)", () =>
    wrangler(["r2", "bucket", "local-uploads", "enable", names.bucket, "--force"]),
  );
  for (const queue of names.queues) {
    await step(`Create the queue ${queue}, if absent`, () => ensure(wrangler, ["queues"], queue));
  }
  for (const [role, contents] of Object.entries(
    deployedConfigs(config, names, { databaseId: databaseId ?? names.database, examples }),
  )) {
    await writeFile(join(folder, `${role}.json`), JSON.stringify(contents));
  }
  await step("Apply the database's new migrations", () =>
    wrangler(["d1", "migrations", "apply", names.database, "--remote", "--config", "main.json"]),
  );
  const deploy = ["deploy", ...(dryRun ? ["--dry-run"] : []), "--config"];
  onStep(`Deploy the Worker ${names.worker}, for requests and rooms`);
  const printed = await wrangler([...deploy, "main.json"]);
  onStep(`Deploy the Worker ${names.jobsWorker}, for the queues`);
  await wrangler([...deploy, "jobs.json"]);
  // Last, so that no later failure can lose a new token. Until then the Worker serves only play.
  const newToken = await step(
    token
      ? `Set the secret ${SECRET} from the environment`
      : `Set the secret ${SECRET} to a random token, if absent`,
    () => ensureToken(wrangler, token),
  );
  return { names, url: /https:\/\/\S+\.workers\.dev/.exec(printed)?.[0] ?? null, newToken: newToken ?? null };
}

/** Puts the platform on Cloudflare, through wrangler. Every step can be taken again. */
export async function deployPlatform(settings: DeploySettings): Promise<Deployment> {
  // A folder of its own, where wrangler meets none of the user's configuration.
  const folder = await mkdtemp(join(tmpdir(), "tickreel-deploy-"));
  try {
    return await deployFrom(folder, settings);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

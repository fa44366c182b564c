import { resolve } from "node:path";
import type { Command } from "commander";
import { TickreelError } from "../../room/errors.ts";
import { findGameFolders, LocalGame } from "../dev/local-game.ts";
import { serve } from "../dev/serve.ts";
import { claimState } from "../platform/claim.ts";
import { DEFAULT_STATE, ownerTokenOf } from "../platform/state.ts";
import { integer, type LagOptions, lagOf, stateOption, withExamples, withLag } from "../terminal/options.ts";

interface Options extends LagOptions {
  port?: number;
  state?: string;
  lan?: boolean;
  private?: boolean;
}

async function openGames(named: string[]): Promise<LocalGame[]> {
  const folders = named.length > 0 ? named : await findGameFolders();
  const games = await Promise.all(folders.map((folder) => LocalGame.open(folder)));
  for (const game of games) {
    const first = games.find(({ slug }) => slug === game.slug);
    if (first === game) continue;
    const message = `${first?.folder} and ${game.folder} both hold a game named ${game.slug}; rename one`;
    throw new TickreelError("conflict", message);
  }
  return games;
}

async function dev(folders: string[], { port, lan, ...options }: Options): Promise<void> {
  const games = await openGames(folders);
  const state = resolve(options.state || DEFAULT_STATE);
  const claim = await claimState(state);
  if ("url" in claim) {
    const message = `dev is already running on ${state}, at ${claim.url}; stop it, or name another folder with --state`;
    throw new TickreelError("conflict", message);
  }
  const stopping = new AbortController();
  // Not `once`: npm passes on the Ctrl-C that the terminal has already sent, and stopping takes seconds at most.
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => stopping.abort(signal));
  try {
    const token = process.env.TICKREEL_TOKEN || (await ownerTokenOf(state));
    const access = options.private ? "private" : lan ? "lan" : "local";
    await serve({
      settings: { state, port, token, access, lan, lag: lagOf(options) },
      games,
      claim,
      stop: stopping.signal,
    });
  } finally {
    stopping.abort();
    await claim.release();
  }
}

export function register(program: Command): void {
  const command = program
    .command("dev")
    .description("Run the platform on this computer, and reload games as you save them")
    .argument("[game-dir...]", "folders that hold a game.ts (default: this one, or those under games/)")
    .option(
      "--port <port>",
      "the port to listen on (default: the last one used, or any free one)",
      integer(0, 65535),
    )
    .addOption(stateOption(DEFAULT_STATE))
    .option("--lan", "let other devices on the network play")
    .option("--private", "apply a deployment's rules: only playing is open");
  withExamples(withLag(command), "dev my-game --lan", "dev my-game --lag 150 --jitter 15").action(dev);
}

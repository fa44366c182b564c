import type { AnyNode } from "acorn";
import { simple } from "acorn-walk";
import type { Description } from "../../../room/abi/description.ts";
import { messageOf, TickreelError } from "../../../room/errors.ts";
import { pack } from "../../../room/exact-json.ts";
import type { PredictorCode } from "../../../room/sandbox/build.ts";
import { calleeName, replace, type Script } from "../../../room/sandbox/script.ts";
import { loadPredictorInNode } from "../../sandbox/node.ts";
import { engineCode } from "../engine.ts";
import type { GameCode } from "../game-code.ts";
import { isTickreels } from "../line-table.ts";
import { linkageText } from "../link.ts";
import { checkedShake } from "./checked-shake.ts";
import { readDeclared } from "./declared.ts";
import { type Mentions, predictorDescription } from "./description.ts";
import { refuseHiddenDefaults, refuseUnpredicted, refuseUseOfPruned } from "./leaks.ts";
import { keyOf, refuseAt } from "./literals.ts";
import { findServerBlocks } from "./on-server.ts";
import { pruneDeclaration } from "./prune.ts";
import type { Shaken } from "./shake.ts";

/** A game's script with only what its predicted code needs. It refuses code that would take a secret along. */
function predictedScript(dir: string, game: GameCode, { systems, predict = [] }: Description): Script {
  const { script } = game;
  const { functions, resources } = readDeclared(game);
  const pruning = pruneDeclaration(script, {
    systems: predict,
    allSystems: predict.length === systems.length,
    resources: resources.synced,
    allResources: resources.synced.length === resources.all.length,
  });
  const blocks = findServerBlocks(script);
  const refuseLeaks = (shaken: Shaken): void => {
    for (const node of blocks.unstrippable.filter(({ start }) => shaken.ships(start))) {
      refuseAt(
        script,
        node,
        "this onServer cannot be kept from clients; call it directly, as world.onServer(() => { … })",
      );
    }
    refuseUseOfPruned(script, pruning, shaken);
    refuseUnpredicted(script, shaken, functions, ["onInput", ...predict.map((name) => `systems.${name}`)]);
    refuseHiddenDefaults(dir, script, shaken);
  };
  const shaken = checkedShake(dir, game, pruning, blocks.cuts, refuseLeaks).script;
  return shaken.edit(shaken.comments.map((comment) => replace(comment, "")));
}

function mentionsIn({ code, program }: Script): Mentions {
  // The bundle spells a letter such as ö as an escape, which must not run into the rest of its word.
  const words = new Set(code.replace(/\\(x\w\w|u\w{4}|u\{\w+\})/g, " ").match(/[\w$]+/g));
  const spawned: (AnyNode | undefined)[] = [];
  simple(program, {
    CallExpression(call) {
      if ((calleeName(call) ?? keyOf(call.callee)) === "spawn") spawned.push(call.arguments[0]);
    },
  });
  const spawns = (def: string): boolean =>
    spawned.some((kind) =>
      kind?.type === "Literal" ? kind.value === def : code.includes(JSON.stringify(def)),
    );
  return { words, spawns };
}

/** The author's files and the packages that some of a script's code came from. */
function filesIn(dir: string, { origins }: Script): string[] {
  const named = [...new Set(origins.map(({ file }) => file))]
    .filter((file) => !isTickreels(dir, file))
    .map((file) => /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(file)?.[1] ?? file);
  return [...new Set(named)].sort();
}

/** The code that clients run ahead of the room, for a game that declares `predict`. */
export async function bundlePredictor(
  dir: string,
  entry: string,
  game: GameCode,
  description: Description,
): Promise<PredictorCode> {
  const script = predictedScript(dir, game, description);
  const mentions = mentionsIn(script);
  const names = Object.entries(game.names).filter(([name]) =>
    name.split(".").every((word) => mentions.words.has(word)),
  );
  const linkage = linkageText(dir, entry, { script, names: Object.fromEntries(names) });
  const link = await engineCode("predictor");
  const predictor = {
    code: `${link}(${linkage}, ${JSON.stringify(pack(predictorDescription(description, mentions)))})`,
    wasm: Object.keys(game.wasm).filter((name) => mentions.words.has(name)),
    files: filesIn(dir, script),
  };
  try {
    loadPredictorInNode({ predictor, wasm: game.wasm }, { player: "" });
  } catch (cause) {
    throw new TickreelError(
      "build-failed",
      `the predicted code does not load by itself: ${messageOf(cause)}`,
      { cause },
    );
  }
  return predictor;
}

import { pMapIterable } from "p-map";
import { TickreelError } from "../../room/errors.ts";
import { hashBytes, hashText } from "../../room/hash.ts";
import { KB } from "../../room/limits.ts";
import type { Build } from "../../room/sandbox/build.ts";
import type { Env } from "../env.ts";
import type { SizedBytes } from "./bytes.ts";
import { packHashOf } from "./keys.ts";
import { getBytes } from "./objects.ts";

/*
 * Builds of one game mostly share their assets and wasm, so those are stored apart, in packs that builds share.
 * An outline is a build's own text with each file's base64 replaced by references: `<build hash>(key,start,end)`.
 * No build can contain its own hash, so none of its text reads as a reference. An outline is still the JSON of a
 * build, and any JSON that is made from its parts expands in the same way.
 */

/** A smaller file stays in the outline, where it takes no more room than its reference would. */
const MIN_FILE_LENGTH = 256;
/** Small files share a pack, and a large one has several, so that a build is few reads and none of them is large. */
const PACK_LENGTH = { usual: 128 * KB, most: 512 * KB };
const PACKS_AT_ONCE = 4;

/** A stretch of one pack. */
interface Reference<Pack> {
  pack: Pack;
  start: number;
  end: number;
}

/** A build taken apart. */
export interface PackedBuild {
  packs: Uint8Array<ArrayBuffer>[];
  /** The outline, given the key under which each pack is stored. */
  outline(keys: string[]): Uint8Array;
}

export function buildDamaged(hash: string): TickreelError {
  return new TickreelError(
    "invalid-build",
    `the stored build ${hash} is damaged; publish it again, or import a recording that holds it`,
  );
}

function textOf(bytes: Uint8Array): string {
  try {
    // The text must give the same bytes again, since they are what the hash names.
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch (cause) {
    throw new TickreelError("invalid-build", "the build is not UTF-8", { cause });
  }
}

/** Whether a pack ends with this file. Only the file decides, so a change to one file leaves other packs as they are. */
function endsPack(name: string, length: number): boolean {
  return Number.parseInt(hashText(name).slice(0, 8), 16) % PACK_LENGTH.usual < length;
}

export function packBuild({ info, bytes, wasm, assets }: Build): PackedBuild {
  const text = textOf(bytes);
  const parts: (string | Reference<number>)[] = [];
  const packs: string[] = [];
  let open = "";
  const closePack = (): void => {
    if (open) packs.push(open);
    open = "";
  };
  let copied = 0;
  for (const files of [wasm, assets]) {
    for (const [name, base64] of Object.entries(files)) {
      if (base64.length < MIN_FILE_LENGTH || /[^\w+/=-]/.test(base64)) continue;
      const at = text.indexOf(`"${base64}"`, copied) + 1;
      // The JSON was written in another order or spelling than `encodeBuild` gives it.
      if (at === 0) break;
      parts.push(text.slice(copied, at));
      copied = at + base64.length;
      for (let start = 0; start < base64.length; start += PACK_LENGTH.most) {
        const slice = base64.slice(start, start + PACK_LENGTH.most);
        if (base64.length >= PACK_LENGTH.usual || open.length + slice.length > PACK_LENGTH.most) closePack();
        parts.push({ pack: packs.length, start: open.length, end: open.length + slice.length });
        open += slice;
      }
      if (endsPack(name, base64.length)) closePack();
    }
    closePack();
  }
  parts.push(text.slice(copied));
  const encode = (contents: string): Uint8Array<ArrayBuffer> =>
    new Uint8Array(new TextEncoder().encode(contents));
  const spell = (part: (typeof parts)[number], keys: string[]): string =>
    typeof part === "string" ? part : `${info.hash}(${keys[part.pack]},${part.start},${part.end})`;
  return {
    packs: packs.map(encode),
    outline: (keys) => encode(parts.map((part) => spell(part, keys)).join("")),
  };
}

/** Resolves to nothing when the pack is gone or damaged. */
export async function readPack(env: Env, key: string): Promise<Uint8Array<ArrayBuffer> | undefined> {
  const bytes = await getBytes(env, key);
  return bytes && (await hashBytes(bytes)) === packHashOf(key) ? bytes : undefined;
}

/** Text from a build's outline, with its files put back. Reading it throws `invalid-build` at a damaged pack. */
export function expandOutline(env: Env, hash: string, text: string): SizedBytes {
  const [head = "", ...rest] = text.split(`${hash}(`);
  const encoder = new TextEncoder();
  const steps = rest.map((part) => {
    const [reference = "", pack = "", start, end] = /^([\w/-]+),(\d+),(\d+)\)/.exec(part) ?? [];
    if (!reference) throw buildDamaged(hash);
    return {
      pack,
      start: Number(start),
      end: Number(end),
      after: encoder.encode(part.slice(reference.length)),
    };
  });
  const first = encoder.encode(head);
  const isNextPack = (index: number): boolean => steps[index]?.pack !== steps[index - 1]?.pack;
  async function* bytes(): AsyncGenerator<Uint8Array> {
    yield first;
    const keys = steps.filter((_, index) => isNextPack(index)).map(({ pack }) => pack);
    let index = 0;
    for await (const pack of pMapIterable(keys, (key) => readPack(env, key), {
      concurrency: PACKS_AT_ONCE,
    })) {
      if (!pack) throw buildDamaged(hash);
      do {
        const step = steps[index++];
        if (step) yield* [pack.subarray(step.start, step.end), step.after];
      } while (index < steps.length && !isNextPack(index));
    }
  }
  const size = steps.reduce((sum, { start, end, after }) => sum + end - start + after.length, first.length);
  return { size, bytes: bytes() };
}

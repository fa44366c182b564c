import { pinnedLocale } from "./locale.ts";
import { pinnedSort, pinnedToSorted } from "./sort.ts";

/** Enough to reach the author's own frame from deep inside a library. */
const STACK_FRAMES = 40;

interface Swap {
  owner: Record<string, unknown>;
  name: string;
  native: unknown;
  pinned: unknown;
}

function swap(target: object, name: string, pin: (native: never) => unknown): Swap {
  // Built-ins are reached by name here, and each `pin` is written for the member that it replaces.
  const owner = target as Record<string, never>;
  return { owner, name, native: owner[name], pinned: pin(owner[name] as never) };
}

const typedArrays: object = Object.getPrototypeOf(Uint8Array.prototype);

const SWAPS = [
  swap(Array.prototype, "sort", pinnedSort),
  swap(Array.prototype, "toSorted", () => pinnedToSorted(Array.from)),
  swap(typedArrays, "sort", pinnedSort),
  swap(typedArrays, "toSorted", () => pinnedToSorted((items) => items.slice())),
  swap(String.prototype, "localeCompare", pinnedLocale(1)),
  swap(String.prototype, "toLocaleLowerCase", pinnedLocale(0)),
  swap(String.prototype, "toLocaleUpperCase", pinnedLocale(0)),
  swap(Number.prototype, "toLocaleString", pinnedLocale(0)),
  swap(BigInt.prototype, "toLocaleString", pinnedLocale(0)),
  swap(Error, "stackTraceLimit", () => STACK_FRAMES),
];

/** Methods live on prototypes that the host shares, so they are replaced only while a game's code runs. */
export function withPinnedMethods<T>(work: () => T): T {
  for (const { owner, name, pinned } of SWAPS) owner[name] = pinned;
  try {
    return work();
  } finally {
    unpinMethods();
  }
}

/** For a host that cuts a call short, which skips its `finally`. */
export function unpinMethods(): void {
  for (const { owner, name, native } of SWAPS) owner[name] = native;
}

import type { Ambient } from "../runtime.ts";
import { clone } from "./clone.ts";
import { pinnedDate } from "./date.ts";
import type { ScopeName } from "./linkage.ts";
import { pinnedIntl } from "./locale.ts";
import { pinnedMath } from "./math.ts";
import { IMPORT_WASM, refused, refusedClass } from "./refuse.ts";

const NO_TIMERS =
  "it would run outside any tick; keep the tick to wait for in a field, and compare it with world.tick";
const NO_NETWORK = "a replay must not depend on the network; import the data instead";
const NO_NEW_CODE = "the sandbox cannot compile code while it runs";
const NO_NEW_WASM = `${NO_NEW_CODE}; new WebAssembly.Instance takes an imported module. For a library, ${IMPORT_WASM}`;

function pinnedCrypto(random: () => number): object {
  const byte = (): number => Math.floor(random() * 256);
  return {
    getRandomValues(array: ArrayBufferView): ArrayBufferView {
      const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
      for (let index = 0; index < bytes.length; index++) bytes[index] = byte();
      return array;
    },
    randomUUID: (): string =>
      "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx".replace(/[xy]/g, (digit) =>
        (digit === "x" ? byte() % 16 : 8 + (byte() % 4)).toString(16),
      ),
  };
}

function pinnedWebAssembly(): object {
  const loaders = ["compile", "compileStreaming", "instantiate", "instantiateStreaming"];
  const { imports, exports, customSections } = WebAssembly.Module;
  const module = refusedClass("new WebAssembly.Module", NO_NEW_WASM, WebAssembly.Module);
  const members = {
    ...Object.fromEntries(loaders.map((name) => [name, refused(`WebAssembly.${name}`, NO_NEW_WASM)])),
    Module: Object.assign(module, { imports, exports, customSections }),
  };
  return Object.create(WebAssembly, Object.getOwnPropertyDescriptors(members));
}

/** The collector runs when it likes, so a game never sees it run. */
class StrongRef {
  readonly deref: () => unknown;

  constructor(target: unknown) {
    this.deref = () => target;
  }
}

class SilentRegistry {
  register(): void {}

  unregister(): boolean {
    return false;
  }
}

/** The globals of one copy of a game. */
export function pinnedScope(ambient: Ambient): Record<ScopeName, unknown> {
  const random = (): number => ambient.random();
  const now = (): number => ambient.now();
  const global = new Proxy(
    {},
    {
      get: (_, name) => Reflect.get(Object.hasOwn(scope, name) ? scope : globalThis, name),
      set: (_, name, value) => Reflect.set(Object.hasOwn(scope, name) ? scope : globalThis, name, value),
      has: (_, name) =>
        Object.hasOwn(scope, name) ? Reflect.get(scope, name) !== undefined : name in globalThis,
      deleteProperty: (_, name) => Reflect.deleteProperty(globalThis, name),
    },
  );
  const scope: Record<ScopeName, unknown> = {
    Math: pinnedMath(random),
    Date: pinnedDate(() => ambient.startTime + Math.floor(now())),
    Intl: pinnedIntl(),
    performance: {
      now,
      get timeOrigin() {
        return ambient.startTime;
      },
    },
    crypto: pinnedCrypto(random),
    structuredClone: (value: unknown): unknown => clone(value),
    WebAssembly: pinnedWebAssembly(),
    WeakRef: StrongRef,
    FinalizationRegistry: SilentRegistry,
    // Called on the proxy above, the native ones would complain of their receiver.
    atob: (text: string): string => atob(text),
    btoa: (text: string): string => btoa(text),
    setTimeout: refused("setTimeout", NO_TIMERS),
    setInterval: refused("setInterval", NO_TIMERS),
    setImmediate: refused("setImmediate", NO_TIMERS),
    requestAnimationFrame: refused("requestAnimationFrame", NO_TIMERS),
    queueMicrotask: refused("queueMicrotask", NO_TIMERS),
    fetch: refused("fetch", NO_NETWORK),
    WebSocket: refused("WebSocket", NO_NETWORK),
    Function: refusedClass("new Function", NO_NEW_CODE, Function),
    tickreelEval: refused("eval", NO_NEW_CODE),
    tickreelProbe: ambient.probe ?? (() => {}),
    globalThis: global,
    self: global,
    global,
    // Libraries look for these to tell where they run, and must take the same path everywhere.
    window: undefined,
    document: undefined,
    navigator: undefined,
    process: undefined,
    Buffer: undefined,
    require: undefined,
    Temporal: undefined,
  };
  return scope;
}

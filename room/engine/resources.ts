import type { Failure } from "../abi/entry.ts";
import type { Snapshot } from "../abi/snapshot.ts";
import { TickreelError } from "../errors.ts";
import type { Resource } from "./game.ts";
import type { Instance } from "./instance.ts";
import { showValue } from "./values.ts";

type Saved = Snapshot["resources"][string];

const REFUSAL = "saving and loading a resource only read the world";

function declared({ game }: Instance): [string, Resource<unknown>][] {
  return Object.entries(game.resources ?? {});
}

function keep({ state }: Instance, name: string, value: unknown): void {
  state.resources = Object.freeze({ ...state.resources, [name]: value });
}

/** A copy, since a library may hand out a view of its own memory, or keep the bytes that it is given. */
function copySaved(saved: unknown): Saved {
  if (typeof saved === "string") return saved;
  if (saved instanceof ArrayBuffer) return new Uint8Array(saved).slice();
  if (ArrayBuffer.isView(saved))
    return new Uint8Array(saved.buffer, saved.byteOffset, saved.byteLength).slice();
  throw new TypeError(`save must give bytes or a string, but gave ${showValue(saved)}`);
}

export function createResources(instance: Instance): void {
  for (const [name, resource] of declared(instance)) {
    if (instance.state.ended) return;
    const value = instance.write(`resources.${name}.create`, resource.create, null, () => resource.create());
    if (!instance.state.ended) keep(instance, name, value);
  }
}

/** A resource that cannot be saved is left out, and its fault is passed to `onFault`. */
export function saveResources(instance: Instance, onFault: (fault: Failure) => void): Snapshot["resources"] {
  const { resources } = instance.state;
  const saved: Snapshot["resources"] = {};
  for (const [name, resource] of declared(instance)) {
    if (!Object.hasOwn(resources, name)) continue;
    try {
      saved[name] = copySaved(instance.read(REFUSAL, null, () => resource.save(resources[name])));
    } catch (thrown) {
      onFault(instance.faultOf(`resources.${name}.save`, thrown, resource.save));
    }
  }
  return saved;
}

/** Refuses code in which one resource has gone and another has come, since that may be a rename. */
function refuseRename(instance: Instance, { resources, ended }: Snapshot): void {
  const names = declared(instance).map(([name]) => name);
  const gone = Object.keys(resources).find((name) => !names.includes(name));
  const come = names.find((name) => !Object.hasOwn(resources, name));
  if (gone === undefined || come === undefined || ended) return;
  const message = `the resource ${gone} has gone and ${come} has come, so restoring would reset its state; keep the old name`;
  throw new TickreelError("schema-mismatch", message);
}

/** A resource that the snapshot lacks is created anew. */
export function loadResources(instance: Instance, snapshot: Snapshot): void {
  refuseRename(instance, snapshot);
  for (const [name, resource] of declared(instance)) {
    const saved = Object.hasOwn(snapshot.resources, name) ? snapshot.resources[name] : undefined;
    if (saved === undefined && snapshot.ended) continue;
    // `load` is declared to take both forms at once; it gets the one that its `save` gave.
    const make = (): unknown =>
      saved === undefined ? resource.create() : resource.load(copySaved(saved) as never);
    try {
      keep(instance, name, instance.read(REFUSAL, null, make));
    } catch (cause) {
      const { message, file, line } = instance.faultOf(name, cause, resource.load);
      const place = file ? ` (${file}:${line})` : "";
      throw new TickreelError(
        "game-fault",
        `resource ${name} could not be loaded at tick ${snapshot.tick}: ${message}${place}`,
        { cause },
      );
    }
  }
}

/** What to do about a library that compiles its wasm as it starts. */
export const IMPORT_WASM =
  "import its .wasm file, or use the package's build for bundlers (for Rapier, the one without -compat)";

/** A stand-in for something that would not replay. Calling it, with or without `new`, says why. */
export function refused(name: string, advice: string): () => never {
  // An arrow function cannot be called with `new`.
  return function refusal(): never {
    throw new Error(`${name} cannot be used in a game: ${advice}`);
  };
}

/** The same for a class, which `instanceof` and `.prototype` still see as the real one. */
export function refusedClass(name: string, advice: string, native: { prototype: unknown }): () => never {
  return Object.assign(refused(name, advice), { prototype: native.prototype });
}

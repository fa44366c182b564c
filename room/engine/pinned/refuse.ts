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

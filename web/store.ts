import { useLayoutEffect, useReducer } from "preact/hooks";

/** State that lives outside any component. */
export class Store<State extends object> {
  state: Readonly<State>;
  readonly #listeners = new Set<() => void>();

  constructor(state: State) {
    this.state = state;
  }

  update(change: Partial<State>): void {
    this.state = { ...this.state, ...change };
    for (const listener of this.#listeners) listener();
  }

  /** Calls `listener` after each update, until the result is called. */
  listen(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }
}

/** A store's state. The component is drawn again when it changes. */
export function useStore<State extends object>(store: Store<State>): Readonly<State> {
  const [, redraw] = useReducer<number, void>((count) => count + 1, 0);
  useLayoutEffect(() => store.listen(redraw), [store]);
  return store.state;
}

interface SafeStorage {
  get(key: string): string | null;
  /** Null removes the key. */
  set(key: string, value: string | null): void;
}

/** Web storage that never throws. Where it is blocked, as in a frame on another site, values last as long as the page. */
function safeStorage(name: "localStorage" | "sessionStorage"): SafeStorage {
  const unsaved = new Map<string, string | null>();
  return {
    get(key) {
      try {
        return unsaved.get(key) ?? window[name].getItem(key);
      } catch {
        return null;
      }
    },
    set(key, value) {
      try {
        unsaved.delete(key);
        if (value === null) window[name].removeItem(key);
        else window[name].setItem(key, value);
      } catch {
        unsaved.set(key, value);
      }
    },
  };
}

export const local = safeStorage("localStorage");
export const session = safeStorage("sessionStorage");

import type { Query } from "../room/protocol/http.ts";

export type { Query };

/** A path with a query string. Parameters that are undefined, null or empty are left out. */
export function withQuery(path: string, query: Query): string {
  const given = Object.entries(query).filter(([, value]) => (value ?? "") !== "");
  const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return search ? `${path}?${search}` : path;
}

/** One parameter of the page's address. */
export function parameter(name: string): string | undefined {
  return new URLSearchParams(location.search).get(name) ?? undefined;
}

/** Whether the address has a parameter that needs no value, such as `?embed`. */
export function hasFlag(name: string): boolean {
  return !["0", "false", undefined].includes(parameter(name));
}

/** The page's address with some parameters changed. Those that it had without a value stay. */
export function addressWith(change: Query, path = location.pathname): string {
  const query = new URLSearchParams(location.search);
  for (const [name, value] of Object.entries(change)) {
    if ((value ?? "") === "") query.delete(name);
    else query.set(name, String(value));
  }
  return `${location.origin}${path}${String(query) && `?${query}`}`;
}

/** Keeps the address bar on what the page shows, so that a reload or a copied address comes back to it. */
export function rewriteAddress(change: Query, path?: string): void {
  history.replaceState(null, "", addressWith(change, path));
}

export function playPath(game: string, query: Query = {}): string {
  return withQuery(`/play/${encodeURIComponent(game)}`, query);
}

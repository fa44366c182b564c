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

/** The page's address with some parameters changed. */
export function addressWith(change: Query, path = location.pathname): string {
  const query = { ...Object.fromEntries(new URLSearchParams(location.search)), ...change };
  return location.origin + withQuery(path, query);
}

/** Keeps the address bar on what the page shows, so that a reload or a copied address comes back to it. */
export function rewriteAddress(change: Query, path?: string): void {
  history.replaceState(null, "", addressWith(change, path));
}

export function playPath(game: string, query: Query = {}): string {
  return withQuery(`/play/${encodeURIComponent(game)}`, query);
}

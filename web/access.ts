import { parameter } from "./address.ts";
import { Store } from "./store.ts";

const TOKEN_KEY = "tickreel:token";

interface Credentials {
  /** The owner's. */
  token: string | null;
  /** A read link's, for the session that this page replays. */
  link: string | null;
}

/** Takes them out of the address before any frame exists, since a frame can read its parent's address. */
function takeCredentials(): Credentials {
  const given = new URLSearchParams(location.hash.slice(1));
  const [token, link] = [given.get("token"), given.get("link")];
  const linkKey = `tickreel:link:${parameter("replay")}`;
  if (token) localStorage.setItem(TOKEN_KEY, token);
  if (link) sessionStorage.setItem(linkKey, link);
  if (token || link) history.replaceState(null, "", location.pathname + location.search);
  return { token: localStorage.getItem(TOKEN_KEY), link: sessionStorage.getItem(linkKey) };
}

/** What the page may show the platform, and whether it is asking for the owner's token. */
export const access = new Store({ ...takeCredentials(), asking: false });

// Opening the printed link in a tab that already shows the page changes only the fragment.
addEventListener("hashchange", () => access.update(takeCredentials()));

/** Remembers the token in this browser. With null, forgets it. */
export function setToken(token: string | null): void {
  if (token === null) localStorage.removeItem(TOKEN_KEY);
  else localStorage.setItem(TOKEN_KEY, token);
  access.update({ token, link: null, asking: false });
}

export function askForToken(): void {
  access.update({ asking: true });
}

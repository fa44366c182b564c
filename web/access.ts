import { signal } from "@preact/signals";
import { parameter } from "./address.ts";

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

const taken = takeCredentials();

/** The owner's token, if this browser has it. */
export const ownerToken = signal(taken.token);
/** The read link that opened this page, if one did. */
export const readLink = signal(taken.link);
/** Whether the dialog that asks for the owner's token is open. */
export const askingForToken = signal(false);

// Opening the printed link in a tab that already shows the page changes only the fragment.
addEventListener("hashchange", () => {
  ({ link: readLink.value, token: ownerToken.value } = takeCredentials());
});

/** Remembers the token in this browser. With null, forgets it. */
export function setToken(token: string | null): void {
  if (token === null) localStorage.removeItem(TOKEN_KEY);
  else localStorage.setItem(TOKEN_KEY, token);
  readLink.value = null;
  ownerToken.value = token;
  askingForToken.value = false;
}

export function askForToken(): void {
  askingForToken.value = true;
}

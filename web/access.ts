import { signal } from "@preact/signals";
import { local, session } from "../client/storage.ts";
import { parameter } from "./address.ts";

const TOKEN_KEY = "tickreel:token";
/** A `#token=` waits here until the platform has answered, so that a quick reload does not lose it. */
const UNCHECKED_KEY = "tickreel:unchecked-token";
const LINK_KEY = `tickreel:link:${parameter("replay")}`;

/** The owner's token, if this browser has it. All tabs share it. */
export const ownerToken = signal(local.get(TOKEN_KEY));
/** The read link that opened this page, if one did. */
export const readLink = signal(session.get(LINK_KEY));
/** Whether the dialog that asks for the owner's token is open. */
export const askingForToken = signal(false);

const waiting: ((given: boolean) => void)[] = [];

// Another tab may change the token, also while this page sleeps in the browser's history.
for (const type of ["storage", "pageshow"]) {
  addEventListener(type, () => {
    ownerToken.value = local.get(TOKEN_KEY);
  });
}

/**
 * Removes `#link=` and `#token=` from the address, where a game's frame could read them.
 * It keeps the link, and returns the token that is still to be checked.
 */
export function takeCredentials(): string | null {
  const given = new URLSearchParams(location.hash.slice(1));
  const [token, link] = [given.get("token"), given.get("link")];
  if (token || link) history.replaceState(null, "", location.pathname + location.search);
  if (link) setLink(link);
  if (token) local.set(UNCHECKED_KEY, token);
  return local.get(UNCHECKED_KEY);
}

/** Drops the token that `takeCredentials` gave. */
export function dropUncheckedToken(): void {
  local.set(UNCHECKED_KEY, null);
}

function setLink(link: string | null): void {
  session.set(LINK_KEY, link);
  readLink.value = link;
}

/** Remembers the token in this browser. With null, forgets it. */
export function setToken(token: string | null): void {
  local.set(TOKEN_KEY, token);
  dropUncheckedToken();
  setLink(null);
  ownerToken.value = token;
  stopAsking(token !== null);
}

/** Opens the dialog that asks for the owner's token, and resolves to whether it was given. */
export function askForToken(): Promise<boolean> {
  askingForToken.value = true;
  return new Promise((resolve) => waiting.push(resolve));
}

/** Closes that dialog. */
export function stopAsking(given: boolean): void {
  askingForToken.value = false;
  for (const resolve of waiting.splice(0)) resolve(given);
}

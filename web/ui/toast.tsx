import { signal } from "@preact/signals";
import type { VNode } from "preact";
import { messageOf } from "../../room/errors.ts";
import { askForToken } from "../access.ts";
import { needsToken } from "../platform.ts";
import { sentence } from "./format.ts";
import { Banner, type Tone } from "./notice.tsx";

const TOAST_MS = 4000;

const current = signal<{ text: string; tone: Tone }>();
let timer: ReturnType<typeof setTimeout> | undefined;

/** Says something for a few seconds, in place of whatever was said before. */
export function toast(text: string, tone: Tone = "plain"): void {
  current.value = { text: sentence(text), tone };
  clearTimeout(timer);
  timer = setTimeout(
    () => {
      current.value = undefined;
    },
    tone === "bad" ? 2 * TOAST_MS : TOAST_MS,
  );
}

/** Runs what a button stands for, and says why if it fails. */
export async function attempt(work: () => Promise<unknown>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (needsToken(error)) askForToken();
    else toast(messageOf(error), "bad");
  }
}

/** Puts an address on the clipboard. */
export function copyLink(url: string, said: string): Promise<void> {
  return attempt(async () => {
    // Browsers have no clipboard for a plain-HTTP address on the local network.
    if (!isSecureContext) return void prompt("Copy this link", url);
    await navigator.clipboard.writeText(url);
    toast(said);
  });
}

export function Toasts(): VNode {
  const shown = current.value;
  return (
    <div class="toasts" aria-live="polite">
      {shown && <Banner tone={shown.tone}>{shown.text}</Banner>}
    </div>
  );
}

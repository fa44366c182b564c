import { signal } from "@preact/signals";
import type { VNode } from "preact";
import { messageOf } from "../../room/errors.ts";
import { askForToken } from "../access.ts";
import { needsToken } from "../platform.ts";
import { Dialog } from "./dialog.tsx";
import { sentence } from "./format.ts";
import { Banner, Progress, type Tone } from "./notice.tsx";

const TOAST_MS = 4000;

const current = signal<{ text: string; tone: Tone }>();
let timer: ReturnType<typeof setTimeout> | undefined;
/** The work that buttons have started and that has not ended. */
const pending = signal<{ label: string }[]>([]);
/** A link that the browser would not put on the clipboard. */
const uncopied = signal<string>();

export function hideToast(): void {
  current.value = undefined;
}

/** Shows a message for a few seconds, in place of the one before. */
export function toast(text: string, tone: Tone = "plain"): void {
  current.value = { text: sentence(text), tone };
  clearTimeout(timer);
  timer = setTimeout(hideToast, tone === "bad" ? 2 * TOAST_MS : TOAST_MS);
}

async function withProgress(work: () => Promise<unknown>, label: string): Promise<void> {
  const task = { label };
  pending.value = [...pending.peek(), task];
  try {
    await work();
  } finally {
    pending.value = pending.peek().filter((other) => other !== task);
  }
}

/**
 * Runs a button's action. It shows `label` for as long as a slow one takes, and says why one fails.
 * One that needs the owner's token asks for it, and then runs again.
 */
export async function attempt(work: () => Promise<unknown>, label = "Working…"): Promise<void> {
  try {
    await withProgress(work, label).catch(async (error: unknown) => {
      if (!needsToken(error)) throw error;
      if (await askForToken()) await withProgress(work, label);
      else toast("Nothing was done, since that needs the owner’s token", "warn");
    });
  } catch (error) {
    toast(messageOf(error), "bad");
  }
}

/** Puts an address on the clipboard. Where that is refused or missing, as over plain HTTP, it shows the address. */
export async function copyLink(url: string, said: string): Promise<void> {
  try {
    await navigator.clipboard.writeText(url);
    toast(said);
  } catch {
    uncopied.value = url;
  }
}

/** The page's passing messages: the toast, work in progress, and a link to copy by hand. */
export function Toasts(): VNode {
  const close = (): void => {
    uncopied.value = undefined;
  };
  return (
    <>
      <div class="toasts" aria-live="polite">
        {current.value && <Banner tone={current.value.tone}>{current.value.text}</Banner>}
        {[...new Set(pending.value.map(({ label }) => label))].map((label) => (
          <Progress key={label} label={label} />
        ))}
      </div>
      {uncopied.value && (
        <Dialog title="Copy this link" onCancel={close}>
          <p>The browser did not let the page copy it.</p>
          <input
            readOnly
            aria-label="Link"
            value={uncopied.value}
            onFocus={(event) => event.currentTarget.select()}
          />
        </Dialog>
      )}
    </>
  );
}

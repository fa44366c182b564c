import { useEffect, useState } from "preact/hooks";
import { ownerToken } from "./access.ts";
import { needsToken } from "./platform.ts";

interface Answer<T> {
  /** The latest that arrived. It stays through an error, and while the next is on its way. */
  value?: T;
  error?: unknown;
}

/**
 * Runs `load` whenever `inputs` change and, given `everyMs`, over and over while the tab is shown.
 * One that is refused for want of the token waits until the page has another.
 */
export function useAnswer<T>(load: () => Promise<T>, inputs: unknown[], everyMs?: number): Answer<T> {
  const [answer, setAnswer] = useState<Answer<T>>({});
  useEffect(() => {
    let wanted = true;
    let cancel = (): void => {};
    const later = (): void => {
      if (!everyMs) return;
      const timer = setTimeout(() => (document.hidden ? later() : attempt()), everyMs);
      cancel = () => clearTimeout(timer);
    };
    const attempt = async (): Promise<void> => {
      cancel();
      const token = ownerToken.peek();
      const next: Answer<T> = await load().then(
        (value) => ({ value }),
        (error) => ({ error }),
      );
      if (!wanted) return;
      setAnswer(({ value }) => ({ value, ...next }));
      if (needsToken(next.error)) cancel = ownerToken.subscribe((now) => now !== token && void attempt());
      else later();
    };
    void attempt();
    return () => {
      wanted = false;
      cancel();
    };
  }, inputs);
  return answer;
}

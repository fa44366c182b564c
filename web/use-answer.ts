import { useEffect, useMemo, useState } from "preact/hooks";
import { ownerToken } from "./access.ts";
import { needsToken } from "./platform.ts";

interface Outcome<T> {
  /** The latest that arrived. It stays while the next is on its way, and through a failed refresh. */
  value?: T;
  error?: unknown;
}

export interface Answer<T> extends Outcome<T> {
  /** Nothing has arrived for these inputs yet, so `value` and `error` are those of earlier ones. */
  loading: boolean;
  /** Runs `load` again now. */
  refresh(): void;
}

/**
 * Runs `load` whenever `inputs` change and, given `everyMs`, over and over while the tab is shown.
 * One that is refused for want of the token loses its value, and waits until the page has another token.
 * `signal` aborts when the result is no longer wanted.
 */
export function useAnswer<T>(
  load: (signal: AbortSignal) => Promise<T>,
  inputs: unknown[],
  everyMs?: number,
): Answer<T> {
  const question = useMemo(() => Symbol(), inputs);
  const [refreshes, setRefreshes] = useState(0);
  const [{ answered, ...outcome }, setOutcome] = useState<Outcome<T> & { answered?: symbol }>({});
  useEffect(() => {
    const unwanted = new AbortController();
    let cancel = (): void => {};
    const later = (): void => {
      if (!everyMs) return;
      const timer = setTimeout(() => (document.hidden ? later() : attempt()), everyMs);
      cancel = () => clearTimeout(timer);
    };
    const attempt = async (): Promise<void> => {
      cancel();
      const token = ownerToken.peek();
      const next: Outcome<T> = await load(unwanted.signal).then(
        (value) => ({ value }),
        (error) => ({ error }),
      );
      if (unwanted.signal.aborted) return;
      const refused = needsToken(next.error);
      setOutcome((last) => ({
        value: last.answered === question && !refused ? last.value : undefined,
        ...next,
        answered: question,
      }));
      if (refused) cancel = ownerToken.subscribe((now) => now !== token && void attempt());
      else later();
    };
    void attempt();
    return () => {
      unwanted.abort();
      cancel();
    };
  }, [question, refreshes]);
  return { ...outcome, loading: answered !== question, refresh: () => setRefreshes((count) => count + 1) };
}

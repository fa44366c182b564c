import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { logAnswerSchema } from "../../room/protocol/log.ts";
import { LogList, NO_FILTERS } from "../log/log-list.tsx";
import { ask, needsToken, sessionPath } from "../platform.ts";
import { ErrorNotice } from "../ui/notice.tsx";
import { useAnswer } from "../use-answer.ts";

const POLL_MS = 500;

/** The log of the session that is being played. */
export function LiveLog({ session }: { session: string }): VNode {
  const [filters, setFilters] = useState(NO_FILTERS);
  const { value, error } = useAnswer(
    () => ask(logAnswerSchema, sessionPath(session, "/log"), { query: filters }),
    [session, filters],
    POLL_MS,
  );
  // After a restart, the chosen kind may be one that the log no longer has.
  useEffect(() => {
    if (value && filters.kind && !value.kinds.includes(filters.kind))
      setFilters({ ...filters, kind: undefined });
  }, [value]);
  if (needsToken(error)) return <ErrorNotice title="Could not read the log" error={error} />;
  const { entries = [], kinds = [], total = 0, dropped = 0 } = value ?? {};
  const counts = `${entries.length.toLocaleString("en")} of ${total.toLocaleString("en")} entries`;
  const footnote =
    dropped > 0 ? `${counts}. The replay has ${dropped.toLocaleString("en")} earlier ones.` : counts;
  return <LogList rows={entries} kinds={kinds} filters={filters} onFilter={setFilters} footnote={footnote} />;
}

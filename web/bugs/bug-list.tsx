import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { messageOf } from "../../room/errors.ts";
import { BUG_STATUSES, bugListSchema } from "../../room/protocol/bug.ts";
import { ownerToken } from "../access.ts";
import { parameter, rewriteAddress, withQuery } from "../address.ts";
import { ask, gamePath, needsToken } from "../platform.ts";
import { REFRESH_MS } from "../sessions/session-list.tsx";
import { sentence } from "../ui/format.ts";
import { Banner, ErrorNotice, Notice, Progress } from "../ui/notice.tsx";
import { useSteadyRows } from "../ui/steady-rows.tsx";
import { useAnswer } from "../use-answer.ts";
import { BugTable } from "./bug-table.tsx";

interface ChoiceProps {
  name: string;
  /** The words for no choice. */
  all: string;
  options: readonly string[];
  value: string;
  onChange(value: string): void;
}

function Choice({ name, all, options, value, onChange }: ChoiceProps): VNode {
  return (
    <select aria-label={name} value={value} onChange={({ currentTarget }) => onChange(currentTarget.value)}>
      <option value="">{all}</option>
      {[...new Set([...options, value])].filter(Boolean).map((option) => (
        <option key={option}>{option}</option>
      ))}
    </select>
  );
}

/** A filter that is kept in the address. */
function useFilter(name: string): [string, (value: string) => void] {
  const [value, setValue] = useState(parameter(name) ?? "");
  return [
    value,
    (next) => {
      rewriteAddress({ [name]: next });
      setValue(next);
    },
  ];
}

/** The bugs, the most urgent first. It refreshes by itself. */
export function BugList({ games }: { games: string[] }): VNode {
  const [game, setGame] = useFilter("game");
  const [status, setStatus] = useFilter("status");
  const load = async () => {
    const path = game ? gamePath(game, "/bugs") : "/bugs";
    return { ...(await ask(bugListSchema, path, { query: { wait: 0 } })), game };
  };
  const { value: answer, error, loading, refresh } = useAnswer(load, [game, ownerToken.value], REFRESH_MS);
  const latest = useMemo(
    () => answer?.bugs.filter((bug) => bug.status === (status || bug.status)) ?? [],
    [answer, status],
  );
  const { rows, list, heading, catchUp, change } = useSteadyRows(latest, `${answer?.game} ${status}`, "bug");
  const dismissed = (id: string): void => {
    change(id);
    refresh();
  };
  return (
    <>
      <div class="list-heading">
        <a class="other-list" href={withQuery("/", { game })}>
          Sessions
        </a>
        <h1 ref={heading} tabIndex={-1}>
          Bugs
        </h1>
        {!loading && catchUp}
        {(loading || answer?.pending) && <Progress label={loading ? "Loading…" : "Replaying examples…"} />}
      </div>
      {!needsToken(error) && (
        <div class="filters">
          <Choice name="Game" all="All games" options={games} value={game} onChange={setGame} />
          <Choice name="Status" all="Any status" options={BUG_STATUSES} value={status} onChange={setStatus} />
        </div>
      )}
      {error !== undefined && !answer && <ErrorNotice title="Could not list the bugs" error={error} />}
      {rows.length > 0 && (
        <div ref={list} class="session-list" aria-busy={loading}>
          <BugTable shown={rows} all={answer?.bugs ?? []} onDismiss={dismissed} />
        </div>
      )}
      {answer && rows.length === 0 && !loading && (
        <Notice title={status ? `No bug is ${status}` : "No bugs"}>
          Faults, broken invariants, errors in views and players’ reports appear here within seconds.
        </Notice>
      )}
      {error !== undefined && answer && (
        <Banner tone="warn">The list may be out of date. {sentence(messageOf(error))}</Banner>
      )}
    </>
  );
}

import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { momentSchema } from "../../room/protocol/query.ts";
import { parameter, type Query } from "../address.ts";
import { showing } from "../ui/controls.tsx";
import { Icon } from "../ui/icon.tsx";

export const NO_FILTERS = {
  game: "",
  since: "",
  player: "",
  flagged: "",
  kept: "",
  event: "",
  room: "",
  build: "",
  until: "",
};

/** The filters as they are typed. An empty one is off. */
export type Filters = typeof NO_FILTERS;

const TYPING_PAUSE_MS = 500;

const DATE = /^\d{4}-\d\d-\d\d$/;

const AGES = {
  "": "Any time",
  "1h": "Last hour",
  "1d": "Last day",
  "7d": "Last week",
  "30d": "Last 30 days",
};

export function filtersInAddress(): Filters {
  return {
    ...NO_FILTERS,
    ...Object.fromEntries(Object.keys(NO_FILTERS).map((name) => [name, parameter(name) ?? ""])),
  };
}

/** The filters as the list's route takes them. A date means that day in the reader's zone, as the rows show it. */
export function queryOf(filters: Filters): Query {
  const moment = (edge: "since" | "until"): number | string =>
    momentSchema({ edge, local: true }).safeParse(filters[edge]).data ?? filters[edge];
  return { ...filters, since: moment("since"), until: moment("until") };
}

interface TextFilterProps {
  label: string;
  value: string;
  onChange(value: string): void;
}

/** A text field whose value counts once it is entered, or the typing pauses. */
function TextFilter({ label, value, onChange }: TextFilterProps): VNode {
  const [typed, setTyped] = useState(value);
  useEffect(() => setTyped((text) => (text.trim() === value ? text : value)), [value]);
  // It runs after every draw, so that the timer never enters text over other filters as they once were.
  useEffect(() => {
    if (typed.trim() === value) return;
    const timer = setTimeout(() => onChange(typed.trim()), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  });
  return (
    <input
      type="search"
      autocapitalize="off"
      spellcheck={false}
      aria-label={label}
      placeholder={label}
      value={typed}
      onInput={(event) => setTyped(event.currentTarget.value)}
      onChange={(event) => onChange(event.currentTarget.value.trim())}
    />
  );
}

interface FilterBarProps {
  filters: Filters;
  games: string[];
  onChange(filters: Filters): void;
}

export function FilterBar({ filters, games, onChange }: FilterBarProps): VNode {
  const [more, setMore] = useState(
    Boolean(filters.event || filters.room || filters.build || filters.until || DATE.test(filters.since)),
  );
  const bar = useRef<HTMLElement>(null);
  // The button goes, so the focus moves to the first field that takes its place.
  const showMore = (): void => {
    setMore(true);
    requestAnimationFrame(() => bar.current?.querySelector<HTMLElement>("button + input")?.focus());
  };
  const set = (name: keyof Filters, value: string): void => onChange({ ...filters, [name]: value });

  const menu = (name: keyof Filters, label: string, choices: Record<string, string>): VNode => (
    <select
      aria-label={label}
      value={filters[name]}
      onChange={(event) => set(name, event.currentTarget.value)}
    >
      {Object.entries({ ...choices, [filters[name]]: choices[filters[name]] ?? filters[name] }).map(
        ([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ),
      )}
    </select>
  );
  const text = (name: keyof Filters, label: string): VNode => (
    <TextFilter key={name} label={label} value={filters[name]} onChange={(value) => set(name, value)} />
  );
  const date = (name: "since" | "until", label: string): VNode => (
    <label key={name}>
      {label}
      <input
        type="date"
        max="9999-12-31"
        ref={showing(DATE.test(filters[name]) ? filters[name] : "")}
        onChange={(event) => set(name, event.currentTarget.value)}
      />
    </label>
  );
  const toggle = (name: keyof Filters, label: string): VNode => (
    <button
      type="button"
      aria-pressed={filters[name] === "true"}
      onClick={() => set(name, filters[name] ? "" : "true")}
    >
      {label}
    </button>
  );

  return (
    <search class="filters" ref={bar}>
      {menu("game", "Game", { "": "All games", ...Object.fromEntries(games.map((game) => [game, game])) })}
      {menu("since", "Started", AGES)}
      {text("player", "Player")}
      {toggle("flagged", "Flagged")}
      {toggle("kept", "Kept")}
      {more ? (
        [
          text("event", "Logged kind"),
          text("room", "Room"),
          text("build", "Build hash"),
          date("since", "From"),
          // An address may give an age or a time, which a date picker cannot show.
          filters.until && !DATE.test(filters.until) ? text("until", "Until") : date("until", "Until"),
        ]
      ) : (
        <button type="button" class="quiet" onClick={showMore}>
          <Icon name="filter" /> More
        </button>
      )}
    </search>
  );
}

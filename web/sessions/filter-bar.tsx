import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { parameter } from "../address.ts";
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

/** As the list's route takes them. An empty one is off. */
export type Filters = typeof NO_FILTERS;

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

interface FilterBarProps {
  filters: Filters;
  games: string[];
  onChange(filters: Filters): void;
}

export function FilterBar({ filters, games, onChange }: FilterBarProps): VNode {
  const [more, setMore] = useState(Boolean(filters.event || filters.room || filters.build || filters.until));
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
  // Half a name matches nothing, so text counts once it is entered.
  const text = (name: keyof Filters, label: string): VNode => (
    <input
      key={name}
      type="search"
      aria-label={label}
      placeholder={label}
      ref={showing(filters[name])}
      onChange={(event) => set(name, event.currentTarget.value.trim())}
    />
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
    <search class="filters">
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
          text("until", "Until (date)"),
        ]
      ) : (
        <button type="button" class="quiet" onClick={() => setMore(true)}>
          <Icon name="filter" /> More
        </button>
      )}
    </search>
  );
}

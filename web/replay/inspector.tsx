import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { FieldDescription, FieldDescriptions } from "../../room/abi/description.ts";
import type { EntityData } from "../../room/abi/snapshot.ts";
import { axesOf, GLOBALS, kindsOf, vectorAsArray } from "../../room/engine/schema.ts";
import type { Mismatch } from "../../room/replay/difference.ts";
import { formatApart, formatExact, formatValue } from "../ui/format.ts";
import { askWhy, nameOfSubject, pathOf, plottedPaths, type Subject, togglePlot } from "./subject.ts";
import type { ToolProps } from "./tools.tsx";

const MAX_LISTED = 150;
/** Entities start open until this many fields are shown. */
const OPEN_FIELDS = 100;

interface ValueProps extends ToolProps {
  subject: Subject;
  value: unknown;
}

function PlottedNumber({ state, subject, value }: ValueProps): VNode {
  const path = pathOf(subject);
  return (
    <button
      type="button"
      aria-label={`Plot ${nameOfSubject(subject)}`}
      aria-pressed={plottedPaths(state).includes(path)}
      title={`${formatExact(value)}\nClick to plot it over the session`}
      onClick={() => togglePlot(state, path)}
    >
      {formatValue(value)}
    </button>
  );
}

function Value({ field, subject, value, state }: ValueProps & { field: FieldDescription }): VNode {
  if (value === undefined) return <span class="muted">hidden</span>;
  if (typeof value === "number" || typeof value === "bigint") {
    if (field.type !== "json") return <PlottedNumber subject={subject} value={value} state={state} />;
  }
  const axes = axesOf(field.type);
  if (!axes) return <bdi>{typeof value === "string" ? JSON.stringify(value) : formatExact(value)}</bdi>;
  return (
    <>
      {axes.map((axis) => (
        <PlottedNumber key={axis} subject={{ ...subject, axis }} value={Object(value)[axis]} state={state} />
      ))}
    </>
  );
}

function otherText({ type }: FieldDescription, { expected, actual }: Mismatch): string {
  return formatApart(vectorAsArray(type, expected), vectorAsArray(type, actual))[1];
}

function Fields({
  entity,
  fields,
  mismatches,
  state,
}: ToolProps & { entity: EntityData; fields: FieldDescriptions; mismatches: Mismatch[] }): VNode {
  const { def, id } = entity;
  return (
    <dl>
      {Object.entries(fields).flatMap(([name, field]) => {
        const subject = { def, id, field: name };
        const mismatch = mismatches.find((each) => each.field === name);
        return [
          <dt key={name}>{name}</dt>,
          <dd key={`${name} value`}>
            <Value field={field} subject={subject} value={entity[name]} state={state} />
            {mismatch && <mark title="On the other build">{otherText(field, mismatch)}</mark>}
          </dd>,
          <dd key={`${name} why`}>
            {entity[name] !== undefined && (
              <button
                type="button"
                class="ask-why"
                aria-label={`Why ${nameOfSubject(subject)}`}
                title="Show the write that made this value"
                onClick={() => askWhy(state, subject)}
              />
            )}
          </dd>,
        ];
      })}
    </dl>
  );
}

/** The globals, then what players own, then the rest: the order in which a reader looks for them. */
function rankOf({ def, owner }: EntityData): number {
  if (def === GLOBALS) return 0;
  return owner === null ? 2 : 1;
}

/** The entities at the tick on show, from the chosen point of view. */
export function Inspector({ state }: ToolProps): VNode {
  const { player } = state;
  const { tick, checksum } = player.shown.value;
  const [search, setSearch] = useState("");
  const [opened, setOpened] = useState<Record<number, boolean>>({});
  const { entities, players } = player.scene.mirror;
  const kinds = kindsOf(state.replay.files.description);
  const ownerOf = ({ owner }: EntityData): string =>
    players.find(({ id }) => id === owner)?.name || (owner ?? "");
  const found = entities.filter(
    (entity) =>
      kinds[entity.def] && `${entity.def} ${entity.id} ${ownerOf(entity)}`.toLowerCase().includes(search),
  );
  found.sort((a, b) => rankOf(a) - rankOf(b));
  let fieldsAbove = 0;
  const recorded = state.contents.value?.checksums.get(tick);
  return (
    <div class="inspector">
      <input
        type="search"
        aria-label="Find an entity"
        placeholder="Find by kind, id or owner"
        onInput={(event) => setSearch(event.currentTarget.value.trim().toLowerCase())}
      />
      {found.slice(0, MAX_LISTED).map((entity) => {
        const open = opened[entity.id] ?? fieldsAbove < OPEN_FIELDS;
        fieldsAbove += Object.keys(kinds[entity.def] ?? {}).length;
        const mismatches = state.differing.value?.mismatches.filter(({ id }) => id === entity.id) ?? [];
        const toggle = (event: Event): void => {
          event.preventDefault();
          setOpened({ ...opened, [entity.id]: !open });
        };
        return (
          <details key={entity.id} open={open} data-entity={entity.id}>
            {/* biome-ignore lint/a11y/noStaticElementInteractions: a summary is a button already. */}
            <summary onClick={toggle}>
              <strong>{entity.def}</strong> {entity.def !== GLOBALS && entity.id}{" "}
              <bdi class="muted">{ownerOf(entity)}</bdi> {mismatches.length > 0 && <mark>differs</mark>}
            </summary>
            {open && (
              <Fields
                entity={entity}
                fields={kinds[entity.def] ?? {}}
                mismatches={mismatches}
                state={state}
              />
            )}
          </details>
        );
      })}
      {found.length === 0 && (
        <p class="muted">{search ? "No entity matches." : "There are no entities at this tick."}</p>
      )}
      {found.length > MAX_LISTED && <p class="muted">and {found.length - MAX_LISTED} more</p>}
      {checksum && (
        <p class="muted checksum">
          Checksum <code>{checksum}</code>
          {recorded &&
            (recorded === checksum ? (
              ", as recorded"
            ) : (
              <span class="bad-text">
                , recorded as <code>{recorded}</code>
              </span>
            ))}
        </p>
      )}
    </div>
  );
}

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Description, FieldDescription, FieldDescriptions } from "../../room/abi/description.ts";
import type { EntityData } from "../../room/abi/snapshot.ts";
import { axesOf, GLOBALS, kindsOf } from "../../room/engine/schema.ts";
import { spellNumber } from "../../room/exact-json.ts";
import { formatValue } from "../ui/format.ts";
import type { Subject } from "./passes.ts";
import { nameOfSubject } from "./plot.tsx";
import type { ReplayPlayer } from "./replay-player.ts";

const MAX_LISTED = 150;
/** Entities are open, until the reader says otherwise, for as long as their fields come to no more than this. */
const OPEN_FIELDS = 100;

export interface Plotting {
  plots: Subject[];
  onPlot(subject: Subject): void;
}

interface NumberProps extends Plotting {
  subject: Subject;
  value: unknown;
}

function PlottedNumber({ subject, value, plots, onPlot }: NumberProps): VNode {
  const name = nameOfSubject(subject);
  const exact = typeof value === "number" ? spellNumber(value) : value;
  return (
    <button
      type="button"
      aria-label={`Plot ${name}`}
      aria-pressed={plots.some((plot) => nameOfSubject(plot) === name)}
      title={`${exact}\nClick to plot it over the session`}
      onClick={() => onPlot(subject)}
    >
      {formatValue(value)}
    </button>
  );
}

function Value({ field, subject, value, ...plotting }: NumberProps & { field: FieldDescription }): VNode {
  if (value === undefined) return <span class="muted">hidden</span>;
  if (typeof value === "number" || typeof value === "bigint") {
    if (field.type !== "json") return <PlottedNumber subject={subject} value={value} {...plotting} />;
  }
  const axes = axesOf(field.type);
  if (!axes) return <bdi>{typeof value === "string" ? JSON.stringify(value) : formatValue(value)}</bdi>;
  return (
    <>
      {axes.map((axis) => (
        <PlottedNumber key={axis} subject={{ ...subject, axis }} value={Object(value)[axis]} {...plotting} />
      ))}
    </>
  );
}

function Fields({
  entity,
  fields,
  ...plotting
}: Plotting & { entity: EntityData; fields: FieldDescriptions }): VNode {
  const { def, id } = entity;
  return (
    <dl>
      {Object.entries(fields).flatMap(([name, field]) => [
        <dt key={name}>{name}</dt>,
        <dd key={`${name} value`}>
          <Value field={field} subject={{ def, id, field: name }} value={entity[name]} {...plotting} />
        </dd>,
      ])}
    </dl>
  );
}

/** The globals, then what players own, then the rest: the order in which a reader looks for them. */
function rankOf({ def, owner }: EntityData): number {
  if (def === GLOBALS) return 0;
  return owner === null ? 2 : 1;
}

interface InspectorProps extends Plotting {
  player: ReplayPlayer;
  description: Description;
  /** As recorded, by tick. */
  checksums: Map<number, string> | undefined;
}

/** The entities at the tick on show, as its viewer sees them. */
export function Inspector({ player, description, checksums, ...plotting }: InspectorProps): VNode {
  const { tick, checksum } = player.shown.value;
  const [search, setSearch] = useState("");
  const [opened, setOpened] = useState<Record<number, boolean>>({});
  const { entities, players } = player.scene.mirror;
  const kinds = kindsOf(description);
  const ownerOf = ({ owner }: EntityData): string =>
    players.find(({ id }) => id === owner)?.name || (owner ?? "");
  const found = entities.filter(
    (entity) =>
      kinds[entity.def] && `${entity.def} ${entity.id} ${ownerOf(entity)}`.toLowerCase().includes(search),
  );
  found.sort((a, b) => rankOf(a) - rankOf(b));
  let fieldsAbove = 0;
  const recorded = checksums?.get(tick);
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
        const toggle = (event: Event): void => {
          event.preventDefault();
          setOpened({ ...opened, [entity.id]: !open });
        };
        return (
          <details key={entity.id} open={open} data-entity={entity.id}>
            {/* biome-ignore lint/a11y/noStaticElementInteractions: a summary is a button already. */}
            <summary onClick={toggle}>
              <strong>{entity.def}</strong> {entity.def !== GLOBALS && entity.id}{" "}
              <bdi class="muted">{ownerOf(entity)}</bdi>
            </summary>
            {open && <Fields entity={entity} fields={kinds[entity.def] ?? {}} {...plotting} />}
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

import { render, type VNode } from "preact";
import type { View, ViewContext, ViewWorld } from "../../client/view/view.ts";
import type { Description } from "../../room/abi/description.ts";
import { formatValue } from "../ui/format.ts";
import { EntityMap } from "./entity-map.ts";
import { InputForm } from "./input-form.tsx";

const MAX_ROWS = 100;
/** Numbers that change faster than this cannot be read. */
const TABLE_INTERVAL_MS = 100;

interface KindProps {
  def: string;
  fields: string[];
  world: ViewWorld;
  me: string;
}

function KindTable({ def, fields, world, me }: KindProps): VNode {
  const entities = world.all(def);
  const owned = entities.some(({ owner }) => owner !== null);
  return (
    <section class="card">
      <h2>
        {def} <span class="muted">{entities.length}</span>
      </h2>
      {entities.length > 0 && (
        <table class="data">
          <thead>
            <tr>
              {["id", ...(owned ? ["owner"] : []), ...fields].map((name) => (
                <th key={name}>{name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {entities.slice(0, MAX_ROWS).map((entity) => (
              <tr key={entity.id} class={entity.owner === me ? "mine" : undefined}>
                <td>{entity.id}</td>
                {owned && (
                  <td>
                    <bdi>{world.nameOf(entity.owner) || entity.owner}</bdi>
                  </td>
                )}
                {fields.map((name) => (
                  <td key={name}>{formatValue(entity[name])}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      )}
      {entities.length > MAX_ROWS && <p class="muted">and {entities.length - MAX_ROWS} more</p>}
    </section>
  );
}

function Tables({
  description,
  world,
  me,
}: {
  description: Description;
  world: ViewWorld;
  me: string;
}): VNode {
  const globals = Object.keys(description.globals);
  return (
    <>
      {globals.length > 0 && (
        <dl class="card generic-globals">
          {globals.map((name) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{formatValue(world.globals[name])}</dd>
            </div>
          ))}
        </dl>
      )}
      {Object.entries(description.entities).map(([def, fields]) => (
        <KindTable key={def} def={def} fields={Object.keys(fields)} world={world} me={me} />
      ))}
    </>
  );
}

function Forms({ description, send }: { description: Description; send: ViewContext["send"] }): VNode {
  return (
    <div class="card generic-inputs">
      {Object.entries(description.inputs).map(([type, fields]) => (
        <InputForm key={type} type={type} fields={fields} send={send} />
      ))}
    </div>
  );
}

/** The view of a game that has none: a form for each input, a map of what has a position, and a table of each kind. */
export function genericView(description: Description, playing: boolean): View {
  return (element, { me, send }) => {
    document.head.appendChild(document.createElement("style")).textContent = GENERIC_VIEW_STYLES;
    element.className = "generic";
    const forms = element.appendChild(document.createElement("div"));
    if (playing && Object.keys(description.inputs).length > 0)
      render(<Forms description={description} send={send} />, forms);
    const map = new EntityMap(element, description, me);
    const tables = element.appendChild(document.createElement("div"));
    let tabledAt = Number.NEGATIVE_INFINITY;
    return {
      draw(world) {
        map.draw(world);
        if (performance.now() - tabledAt < TABLE_INTERVAL_MS) return;
        tabledAt = performance.now();
        render(<Tables description={description} world={world} me={me} />, tables);
      },
    };
  };
}

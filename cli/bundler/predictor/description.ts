import type { Description, FieldDescription, FieldDescriptions } from "../../../room/abi/description.ts";
import { publicDescription } from "../../../room/abi/public-description.ts";
import { field } from "../../../room/engine/field.ts";

/** What the predicted code spells out. */
export interface Mentions {
  /** Every name and word in it. */
  words: Set<string>;
  /** Whether it may spawn this kind. */
  spawns(def: string): boolean;
}

/**
 * A game's description as its predictor holds it. A hidden field has its type's zero, and is there only if the
 * predicted code names it. Bounds are for the room to check.
 */
export function predictorDescription(description: Description, { words, spawns }: Mentions): Description {
  const isNamed = (name: string): boolean => (name.match(/[\w$]+/g) ?? []).every((word) => words.has(word));

  function fieldsOf(fields: FieldDescriptions, hasDefaults = true): FieldDescriptions {
    const known = Object.entries(fields).filter(([name, { visible }]) => visible !== "none" || isNamed(name));
    return Object.fromEntries(
      known.map(([name, { type, visible = "all", default: initial }]): [string, FieldDescription] => {
        const zero = type === "json" ? null : field[type]().default;
        return [name, { type, visible, default: visible === "all" && hasDefaults ? initial : zero }];
      }),
    );
  }

  const { entities, globals, options, saved, hasVisible, predict = [] } = description;
  // With `visible`, a whole entity may be a secret, and its defaults with it.
  const kinds = Object.entries(entities).map(([def, fields]) => [
    def,
    fieldsOf(fields, !hasVisible || spawns(def)),
  ]);
  return {
    ...publicDescription(description),
    systems: predict,
    entities: Object.fromEntries(kinds),
    globals: fieldsOf(globals),
    ...(options && { options: fieldsOf(options) }),
    ...(saved && { saved: fieldsOf(saved) }),
  };
}

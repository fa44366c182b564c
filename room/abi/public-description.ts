import type { Description, FieldDescription, FieldDescriptions } from "./description.ts";

/**
 * The fields that some player may be sent. A default or a bound can be the very secret, as a riddle's answer is,
 * so these stay only where every player sees the field.
 */
function publicFields(fields: FieldDescriptions, mayBeHidden = false): FieldDescriptions {
  const shown = Object.entries(fields).filter(([, { visible }]) => visible !== "none");
  return Object.fromEntries(
    shown.map(([name, { was: _was, ...field }]): [string, FieldDescription] => {
      const { type, visible, smooth } = field;
      if (!mayBeHidden && visible !== "owner") return [name, field];
      return [
        name,
        { type, default: null, ...(visible && { visible }), ...(smooth !== undefined && { smooth }) },
      ];
    }),
  );
}

function publicRewind(rewind: Record<string, string[]>, kinds: Description["entities"]): typeof rewind {
  return Object.fromEntries(
    Object.entries(rewind).map(([kind, names]) => [
      kind,
      names.filter((name) => kinds[kind]?.[name]?.visible !== "none"),
    ]),
  );
}

/** What a player may know of a game. It lists what stays, so a part that is added to a description starts out hidden. */
export function publicDescription(description: Description): Description {
  const { name, tickRate, keyframeSeconds, maxPlayers, reconnectSeconds, inputs, tunables, hasBot } =
    description;
  const { entities, globals, options, saved, spectators, sleep, idleSeconds, predict, rewind } = description;
  const mayHideEntities = description.hasVisible !== false;
  return {
    ...{ name, tickRate, keyframeSeconds, maxPlayers, reconnectSeconds, inputs, tunables, hasBot },
    entities: Object.fromEntries(
      Object.entries(entities).map(([kind, fields]) => [kind, publicFields(fields, mayHideEntities)]),
    ),
    globals: publicFields(globals),
    systems: [],
    invariants: [],
    ...(options && { options: publicFields(options) }),
    ...(saved && { saved: publicFields(saved) }),
    ...(spectators !== undefined && { spectators }),
    ...(sleep && { sleep }),
    ...(idleSeconds !== undefined && { idleSeconds }),
    ...(predict && { predict }),
    ...(rewind && { rewind: publicRewind(rewind, entities) }),
  };
}

/** The tables' columns, as `--help` and the MCP tool describe them. */
export const TABLES_HELP = `Tables (every row starts with session):
  state   one row per tick and living entity: tick, def, id, owner, then a column per field.
          A column is null where the kind lacks the field. A vector pos is pos_x, pos_y.
          Globals are the row with def = 'globals' and id = 0.
  inputs  one row per accepted input: tick, player, type, bot, then a column per input field.
  events  one row per log entry: tick, t, kind, severity, source, entity, facts (JSON text).
  perf    one row per browser sample: tick, producer, frameMs, drawMs, rttMs.
  corrections  one row per value that a client predicted wrongly: tick, player, def, id, field, predicted, actual (JSON text), cause.`;

/** Help on the tables that a query can read, `sessions` among them. */
export const SQL_HELP = `${TABLES_HELP}
  sessions  one row per session: game, room, build, startedAt, tickRate, names, flags, faithful and more.
"DESCRIBE state" lists a table's columns. facts->>'speed' reads a value out of JSON text.`;

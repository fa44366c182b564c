import type { TableName } from "../../analysis/table/names.ts";
import { counted } from "../../room/units.ts";

interface Use {
  name: string;
  type: string;
  sessions: number;
  example: string;
}

/** Finds the columns that the files of one table disagree on. Readers match columns by name, whatever the case. */
export class ColumnClashes {
  readonly #uses = new Map<string, { table: TableName; uses: Use[] }>();

  add(table: TableName, session: string, types: Map<string, string>): void {
    for (const [name, type] of types) {
      const key = `${table} ${name.toLowerCase()}`;
      const column = this.#uses.get(key) ?? { table, uses: [] };
      this.#uses.set(key, column);
      const use = column.uses.find((known) => known.type === type);
      if (use) use.sessions += 1;
      else column.uses.push({ name, type, sessions: 1, example: session });
    }
  }

  warnings(): string[] {
    return [...this.#uses.values()]
      .filter(({ uses }) => uses.length > 1)
      .map(({ table, uses }) => {
        const types = uses.map(
          (use) => `${use.type} in ${counted(use.sessions, "session")} (such as ${use.example})`,
        );
        return `the field "${uses[0]?.name}" of the ${table} table changed its type: it is ${types.join(" and ")}. A reader may cast one to the other, or refuse`;
      });
  }
}

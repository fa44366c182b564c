import type { Row } from "./measure.ts";

/* The process in which main.ts runs one benchmark. */

const { measure }: { measure(): AsyncIterable<Row> } = await import(`./${process.argv[2]}.ts`);
for await (const row of measure()) process.send?.(row);

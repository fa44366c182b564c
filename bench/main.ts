import { fork } from "node:child_process";
import { once } from "node:events";
import { availableParallelism, cpus } from "node:os";
import { printColumns } from "../cli/terminal/columns.ts";
import { print, warn } from "../cli/terminal/output.ts";
import { counted, formatBytes } from "../room/units.ts";
import type { Row } from "./measure.ts";

/** Each is the file of that name here, and exports `measure`. */
const BENCHMARKS = [
  "export",
  "memory",
  "replay",
  "rooms",
  "cost",
  "observe",
  "shrink",
  "check",
  "explore",
  "seek",
  "refusal",
  "query",
  "netcode",
  "sql",
];

function format(value: number, unit: Row["unit"]): string {
  if (unit === "bytes") return formatBytes(Math.round(value));
  if (unit === "ticks") return counted(value, "tick");
  if (unit === "ms" && value < 0.1) return `${Number((1000 * value).toPrecision(3))} µs`;
  if (unit === "ms" && value >= 1000) return `${(value / 1000).toFixed(2)} s`;
  return `${Number(value.toPrecision(3))} ${unit}`;
}

function verdict(ratio: number, target: Row["target"]): string {
  if (!target) return "";
  const [bound, met] =
    "atMost" in target
      ? [`≤ ${target.atMost}`, ratio <= target.atMost]
      : [`≥ ${target.atLeast}`, ratio >= target.atLeast];
  return `${bound}× ${met ? "met" : "MISSED"}`;
}

function toCells({ what, ours, against, baseline, unit, target }: Row): string[] {
  const ratio = ours / baseline;
  return [
    what,
    format(ours, unit),
    against,
    format(baseline, unit),
    `${ratio.toPrecision(3)}×`,
    verdict(ratio, target),
  ];
}

const asked = process.argv.slice(2);
const unknown = asked.find((name) => !BENCHMARKS.includes(name));
if (unknown !== undefined) {
  warn(`There is no benchmark "${unknown}". Name some of: ${BENCHMARKS.join(", ")}.`);
  process.exit(2);
}

const rows: string[][] = [];
for (const name of asked.length > 0 ? asked : BENCHMARKS) {
  // A process each, or one benchmark's heap and compiled code would slow the next.
  const child = fork(new URL("child.ts", import.meta.url), [name]);
  child.on("message", (row: Row) => {
    rows.push(toCells(row));
    warn(`${name}: ${row.what}: ${format(row.ours, row.unit)}`);
  });
  const [code] = await once(child, "close");
  if (code !== 0) {
    rows.push([`The benchmark "${name}" FAILED`]);
    process.exitCode = 1;
  }
}
print("", `Node ${process.versions.node}, ${availableParallelism()} cores, ${cpus()[0]?.model}`, "");
printColumns([["What", "Ours", "Against", "Baseline", "Ratio", "Target"], ...rows]);

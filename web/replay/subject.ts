import { GLOBALS } from "../../room/engine/schema.ts";
import type { ReplayState } from "./replay-state.ts";

const MAX_PLOTS = 3;
/** A name may hold these, which separate things in the address. There they are `~0`, `~1` and `~2`. */
const ESCAPED = "~. ";

/** One value of one entity. */
export interface Subject {
  def: string;
  id: number;
  field: string;
  /** The component, if the field is a vector. */
  axis?: string;
}

export function nameOfSubject({ def, id, field, axis }: Subject): string {
  return `${def === GLOBALS ? def : `${def} ${id}`} · ${axis ? `${field}.${axis}` : field}`;
}

/** A subject as the address has it, such as `car.3.pos.x`. */
export function pathOf({ def, id, field, axis }: Subject): string {
  return [def, `${id}`, field, ...(axis ? [axis] : [])]
    .map((part) => part.replace(/[~. ]/g, (mark) => `~${ESCAPED.indexOf(mark)}`))
    .join(".");
}

export function subjectAt(path: string): Subject {
  const [def = "", id, field = "", axis] = path
    .split(".")
    .map((part) => part.replace(/~([0-2])/g, (_escape, index) => ESCAPED.charAt(index)));
  return { def, id: Number(id), field, axis };
}

/** The paths of the subjects that are plotted. */
export function plottedPaths(state: ReplayState): string[] {
  return [...new Set(state.setting("plot").value?.split(" ").filter(Boolean))].slice(-MAX_PLOTS);
}

/** Opens a subject's plot, or closes it. */
export function togglePlot(state: ReplayState, path: string): void {
  const paths = plottedPaths(state);
  const next = paths.includes(path) ? paths.filter((other) => other !== path) : [...paths, path];
  state.setting("plot").value = next.slice(-MAX_PLOTS).join(" ");
}

/** A value whose writes are asked for, up to a tick. */
export interface WhyQuestion {
  subject: Subject;
  tick: number;
}

/** Opens the writes to a value, up to the tick on show. The address has that as `why=412.car.3.pos`. */
export function askWhy(state: ReplayState, subject: Subject): void {
  const { tick } = state.player.shown.value;
  if (state.player.playing.value) state.player.visit(tick);
  state.setting("why").value = `${tick}.${pathOf(subject)}`;
  state.setting("tool").value = "source";
}

export function askedWhy(setting: string | undefined): WhyQuestion | undefined {
  const [, tick, path] = /^(\d+)\.(.+)$/s.exec(setting ?? "") ?? [];
  return path ? { subject: subjectAt(path), tick: Number(tick) } : undefined;
}

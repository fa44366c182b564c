import type { FieldDescriptions } from "../abi/description.ts";
import { EntityObject } from "./entity.ts";
import { type Layout, layOut } from "./layout.ts";
import type { Row } from "./row.ts";

/** One kind of entity. Every simulation of a build shares it. */
export interface Kind {
  layout: Layout;
  makeEntity(row: Row): EntityObject;
}

export function defineKind(def: string, fields: FieldDescriptions): Kind {
  const layout = layOut(def, fields);
  return { layout, makeEntity: EntityObject.maker(layout) };
}

/** A row, and the object that the game knows it by. */
export interface Member {
  row: Row;
  entity: EntityObject;
}

/** The living entities of one kind in one world. */
export class Population {
  readonly kind: Kind;
  #members: Member[] = [];
  #rows: Row[] = [];
  #entities: EntityObject[] = [];
  #hasDead = false;
  #sorted = true;

  constructor(kind: Kind) {
    this.kind = kind;
  }

  /** In id order. */
  get rows(): readonly Row[] {
    this.#tidy();
    return this.#rows;
  }

  /** In id order. */
  get entities(): readonly EntityObject[] {
    this.#tidy();
    return this.#entities;
  }

  add(row: Row): Member {
    const member = { row, entity: this.kind.makeEntity(row) };
    // Only an observed game, which picks its own ids, adds out of order.
    if (row.id < (this.#rows.at(-1)?.id ?? row.id)) this.#sorted = false;
    this.#members.push(member);
    this.#rows.push(row);
    this.#entities.push(member.entity);
    return member;
  }

  /** The lists are tidied when next read, so that despawning many entities takes one pass. */
  remove(row: Row): void {
    row.release();
    this.#hasDead = true;
  }

  #tidy(): void {
    if (this.#sorted && !this.#hasDead) return;
    this.#members = this.#members.filter(({ row }) => row.alive);
    if (!this.#sorted) this.#members.sort((a, b) => a.row.id - b.row.id);
    this.#rows = this.#members.map(({ row }) => row);
    this.#entities = this.#members.map(({ entity }) => entity);
    this.#sorted = true;
    this.#hasDead = false;
  }
}

import type { FieldType } from "../abi/description.ts";

/** A point or direction in two dimensions. */
export interface Vec2 {
  x: number;
  y: number;
}

/** A point or direction in three dimensions. */
export interface Vec3 extends Vec2 {
  z: number;
}

interface FieldOptions {
  /** Who is sent this field: everyone (the default), the entity's owner, or no client. */
  visible?: "all" | "owner" | "none";
  /** The field's earlier name, or names, so that old recordings and live rooms keep its values. `[]` says that it is new. */
  was?: string | string[];
}

interface Bounds<T> extends FieldOptions {
  /** The least value that fits. A vector's bounds hold for each component. */
  min?: T;
  /** The greatest value that fits. */
  max?: T;
}

interface Motion extends Bounds<number> {
  /** Views see it interpolated between ticks. With "angle", in radians, it turns the short way round. */
  smooth?: boolean | "angle";
}

interface Floats {
  /** With false, a client may send NaN and the infinities in this field of an input. */
  finite?: boolean;
}

interface Length extends FieldOptions {
  /** The most UTF-16 code units that fit: of a string, or of a JSON value's text. */
  maxLength?: number;
}

/** A declared field whose values have the type `T`. */
export interface Field<T = unknown> extends Bounds<number | bigint>, Length, Floats {
  type: FieldType;
  default: T;
  smooth?: boolean | "angle";
}

/** Fields by name. */
export type Fields = Record<string, Field>;

/** The values of those fields. */
export type Values<F extends Fields> = { -readonly [Name in keyof F]: F[Name]["default"] };

type Primitive = string | number | boolean | null;
type PlainParts<T> = { [Key in keyof T]: Plain<T[Key]> };
type Plain<T> = T extends Primitive | undefined
  ? T
  : T extends ((...args: never[]) => unknown) | bigint | symbol
    ? never
    : PlainParts<T>;
/** `call` keeps out functions, which have no parts to check. */
type PlainData<T> = Primitive | (object & PlainParts<T> & { call?: Primitive });

/** Plain data: objects, arrays, strings, numbers, booleans and null. */
function json<T extends PlainData<T>>(initial: T, options?: Length & Floats): Field<T>;
function json<T extends PlainData<T>>(initial?: null, options?: Length & Floats): Field<T | null>;
function json(initial: unknown = null, options?: Length & Floats): Field {
  return { ...options, type: "json", default: initial };
}

/** Declares a field. Each takes a default (otherwise zero, false, "" or null) and options. */
export const field = {
  /** A 64-bit float. */
  number: (initial = 0, options?: Motion & Floats): Field<number> => ({
    ...options,
    type: "number",
    default: initial,
  }),
  /** A signed 32-bit integer. */
  int: (initial = 0, options?: Motion): Field<number> => ({ ...options, type: "int", default: initial }),
  /** A signed 64-bit integer. */
  bigint: (initial = 0n, options?: Bounds<bigint | number>): Field<bigint> => ({
    ...options,
    type: "bigint",
    default: initial,
  }),
  /** True or false. */
  boolean: (initial = false, options?: FieldOptions): Field<boolean> => ({
    ...options,
    type: "boolean",
    default: initial,
  }),
  /** Text. */
  string: (initial = "", options?: Length): Field<string> => ({
    ...options,
    type: "string",
    default: initial,
  }),
  /** `{ x, y }`. Assigning one copies it. */
  vec2: (initial: Vec2 = { x: 0, y: 0 }, options?: Motion & Floats): Field<Vec2> => ({
    ...options,
    type: "vec2",
    default: initial,
  }),
  /** `{ x, y, z }`. Assigning one copies it. */
  vec3: (initial: Vec3 = { x: 0, y: 0, z: 0 }, options?: Motion & Floats): Field<Vec3> => ({
    ...options,
    type: "vec3",
    default: initial,
  }),
  json,
};

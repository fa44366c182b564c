import acos from "@stdlib/math-base-special-acos";
import acosh from "@stdlib/math-base-special-acosh";
import asin from "@stdlib/math-base-special-asin";
import asinh from "@stdlib/math-base-special-asinh";
import atan from "@stdlib/math-base-special-atan";
import atan2 from "@stdlib/math-base-special-atan2";
import atanh from "@stdlib/math-base-special-atanh";
import cbrt from "@stdlib/math-base-special-cbrt";
import cos from "@stdlib/math-base-special-cos";
import cosh from "@stdlib/math-base-special-cosh";
import exp from "@stdlib/math-base-special-exp";
import expm1 from "@stdlib/math-base-special-expm1";
import hypot from "@stdlib/math-base-special-hypot";
import ln from "@stdlib/math-base-special-ln";
import log1p from "@stdlib/math-base-special-log1p";
import log2 from "@stdlib/math-base-special-log2";
import log10 from "@stdlib/math-base-special-log10";
import pow from "@stdlib/math-base-special-pow";
import sin from "@stdlib/math-base-special-sin";
import sinh from "@stdlib/math-base-special-sinh";
import tan from "@stdlib/math-base-special-tan";
import tanh from "@stdlib/math-base-special-tanh";

/** Between these, a sum of squares has neither overflowed nor lost digits to underflow. */
const LEAST_SAFE_SQUARE = 1e-290;
const GREATEST_SAFE_SQUARE = 1e290;

/** The bundler turns `**` into this call, so it takes bigints too. */
function power(base: number | bigint, exponent: number | bigint): number | bigint {
  if (typeof base === "bigint" && typeof exponent === "bigint") return base ** exponent;
  // Unary plus throws on a lone bigint, as `**` does.
  const x = +(base as number);
  const y = +(exponent as number);
  if (y === 2) return x * x;
  // The standard fixes these results, and the library does not always follow it.
  const isFixed =
    x === 0 || y === 0 || !Number.isFinite(x) || !Number.isFinite(y) || (x < 0 && !Number.isInteger(y));
  if (isFixed) return x ** y;
  const size = pow(Math.abs(x), y);
  return x < 0 && y % 2 !== 0 ? -size : size;
}

/** The library loses the sign of a `y` so small that `y / x` is zero. */
function angle(y: number, x: number): number {
  return y < 0 ? -atan2(-y, +x) : atan2(+y, +x);
}

function length(...sides: number[]): number {
  let square = 0;
  for (const side of sides) square += side * side;
  if (square > LEAST_SAFE_SQUARE && square < GREATEST_SAFE_SQUARE) return Math.sqrt(square);
  const sizes = sides.map((side) => Math.abs(side));
  return sizes.includes(Infinity) ? Infinity : sizes.reduce((total, size) => hypot(total, size), 0);
}

/** The library trusts its callers to pass numbers; `Math` converts what it is given. */
function converting(compute: (x: number) => number): (x: number) => number {
  return (x) => compute(+x);
}

const UNARY = {
  acos,
  acosh,
  asin,
  asinh,
  atan,
  atanh,
  cbrt,
  cos,
  cosh,
  exp,
  expm1,
  log: ln,
  log1p,
  log2,
  log10,
  sin,
  sinh,
  tan,
  tanh,
};

/** Every function whose result the standard leaves to the engine. The rest, `sqrt` among them, are exact. */
const SOFTWARE = {
  ...Object.fromEntries(Object.entries(UNARY).map(([name, compute]) => [name, converting(compute)])),
  atan2: angle,
  hypot: length,
  pow: power,
};

const NATIVE = Object.getOwnPropertyNames(Math).map((name) => [name, Reflect.get(Math, name)]);

/** As a prototype, its functions are constants that V8 inlines; as a game's own properties they are looked up each time. */
const SHARED = { ...Object.fromEntries(NATIVE), ...SOFTWARE };

/** A `Math` that gives the same bits in every engine. */
export function pinnedMath(random: () => number): Math {
  return Object.assign(Object.create(SHARED), { random });
}

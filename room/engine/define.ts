import type { TunableValue } from "../abi/description.ts";
import { describeGame } from "./declaration.ts";
import type { Fields } from "./field.ts";
import type { Game, Hooks, Resource, Settings, World } from "./game.ts";

type None = Record<never, never>;

/** A tunable declared as `4` may later hold any number. */
type Widened<T> = {
  [Name in keyof T]: T[Name] extends number ? number : T[Name] extends string ? string : boolean;
};

/** Declares a game. Its types are inferred from `entities`, `globals`, `tunables`, `inputs`, `resources`, `options` and `saved`. */
export function defineGame<
  E extends Record<string, Fields>,
  G extends Fields = None,
  T extends Record<string, TunableValue> = None,
  I extends Record<string, Fields> = None,
  R extends Record<string, unknown> = None,
  O extends Fields = None,
  V extends Fields = None,
>(
  game: Settings & {
    entities: E;
    globals?: G;
    tunables?: T;
    inputs?: I;
    options?: O;
    saved?: V;
    resources?: {
      [Name in keyof R]: Resource<
        R[Name],
        NoInfer<
          World<{
            entities: E;
            globals: G;
            tunables: Widened<T>;
            inputs: I;
            resources: R;
            options: O;
            saved: V;
          }>
        >
      >;
    };
  } & NoInfer<
      Hooks<{ entities: E; globals: G; tunables: Widened<T>; inputs: I; resources: R; options: O; saved: V }>
    >,
): Game<{ entities: E; globals: G; tunables: Widened<T>; inputs: I; resources: R; options: O; saved: V }> {
  // Checked here, so that the error's stack points at the declaration.
  describeGame(game as Game);
  // The declared tunables are values of their own widened types.
  return game as typeof game & { tunables?: Widened<T> };
}

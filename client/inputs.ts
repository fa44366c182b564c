import type { FieldDescriptions } from "../room/abi/description.ts";
import { encode } from "./connection.ts";
import type { Aim } from "./netcode/news.ts";
import type { SendOptions } from "./view/view.ts";

/** An input of any game. */
export type AnyInput = { type: string } & Record<string, unknown>;

interface InputsOptions {
  /** Sends an input if the connection is open, and says whether it was. */
  transmit(input: AnyInput, aim?: Aim): boolean;
  /** The declared fields of a type of input. */
  fieldsOf(type: string): FieldDescriptions | undefined;
}

/**
 * A player's inputs on their way to the room. A game keeps a direction until the next one arrives, so this sees
 * to it that the room ends up with the latest, whatever happened to the connection or the seat in between.
 */
export class Inputs {
  readonly #options: InputsOptions;
  /** The latest of each type that was sent as `held`. */
  readonly #held = new Map<string, AnyInput>();
  /** The latest of each other type that could not be sent, and differs from the one that was. */
  readonly #unsent = new Map<string, AnyInput>();
  /** The last of each type that the room was sent, encoded. */
  readonly #sent = new Map<string, string>();
  /** Whether the seat has had no input but those in `#sent`, so that a held one at its defaults says nothing new. */
  #isSeatNew = false;

  constructor(options: InputsOptions) {
    this.#options = options;
  }

  send(input: AnyInput, { held }: SendOptions = {}, aim?: Aim): void {
    if (held) {
      this.remember(input);
      if (!this.#isInForce(input)) this.#transmit(input, aim);
    } else if (!this.#transmit(input, aim) && this.#sent.has(input.type)) {
      // A late action is worse than none, but a late change of direction is the release of a key.
      if (this.#isInForce(input)) this.#unsent.delete(input.type);
      else this.#unsent.set(input.type, structuredClone(input));
    }
  }

  /** Notes a held input without sending it, as while a bot drives the seat. */
  remember(input: AnyInput): void {
    this.#held.set(input.type, structuredClone(input));
  }

  /** Forgets what the room was sent, since it may have lost the last of it, or a bot may have sent others. */
  distrust(): void {
    for (const type of this.#held.keys()) this.#sent.delete(type);
    this.#isSeatNew = false;
  }

  /** Forgets everything but the held inputs, for a new seat or a new session. */
  startOver({ isSeatNew }: { isSeatNew: boolean }): void {
    this.#sent.clear();
    this.#unsent.clear();
    this.#isSeatNew = isSeatNew;
  }

  /** Whether the seat has never had an input. */
  get isUntouched(): boolean {
    return this.#isSeatNew && this.#sent.size === 0;
  }

  /** Sends whatever the room lacks. */
  catchUp(): void {
    for (const input of [...this.#unsent.values(), ...this.#held.values()]) {
      // A new build may no longer have its type.
      if (this.#options.fieldsOf(input.type) && !this.#isInForce(input)) this.#transmit(input);
    }
  }

  #transmit(input: AnyInput, aim?: Aim): boolean {
    if (!this.#options.transmit(input, aim)) return false;
    // A view may send any type at all, and only declared ones are worth the memory.
    if (this.#options.fieldsOf(input.type)) this.#sent.set(input.type, encode(input));
    this.#unsent.delete(input.type);
    return true;
  }

  #isInForce(input: AnyInput): boolean {
    const sent = this.#sent.get(input.type);
    if (sent !== undefined) return sent === encode(input);
    const { type, ...values } = input;
    const fields = this.#options.fieldsOf(type);
    if (!this.#isSeatNew || !fields) return false;
    return Object.entries(values).every(([name, value]) => encode(value) === encode(fields[name]?.default));
  }
}

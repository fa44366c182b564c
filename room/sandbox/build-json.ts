import { messageOf, TickreelError } from "../errors.ts";
import { refuseNewerFormat } from "../parse.ts";

/** The JSON of a build or of its source, unless it is of a newer format. `what` names it in the error. */
export function readBuildJson(bytes: Uint8Array, format: string, what: string): unknown {
  let json: { format?: unknown } | null;
  try {
    json = JSON.parse(new TextDecoder().decode(bytes));
  } catch (cause) {
    throw new TickreelError("invalid-build", `${what} is not JSON: ${messageOf(cause)}`, { cause });
  }
  refuseNewerFormat(json?.format, format);
  return json;
}

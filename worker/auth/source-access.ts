import { accessOf } from "../env.ts";
import { callerOf, type RequestContext } from "./access.ts";

/** Whether the caller may have the author's files: the owner, or whoever is at the owner's machine and has not come by a link. */
export function maySeeSource(c: RequestContext): boolean {
  const { role } = callerOf(c);
  return role === "owner" || (role === "anyone" && accessOf(c.env) === "local");
}

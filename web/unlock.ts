import { messageOf, TickreelError } from "../room/errors.ts";
import { dropUncheckedToken, setToken, takeCredentials } from "./access.ts";
import { needsToken, request } from "./platform.ts";
import { toast } from "./ui/toast.tsx";

/** People paste the whole link, a line of `.dev.vars` or a header. */
const LEAD = /^.*(#token=|TICKREEL_TOKEN\s*=|Bearer )/;
/** Spaces, quotes and invisible marks, which chat apps and editors put around text. */
const WRAPPING = /^[\s\p{Quotation_Mark}\p{Cf}`]+|[\s\p{Quotation_Mark}\p{Cf}`]+$/gu;

/** Remembers the token in this text once the platform has accepted it. Otherwise it throws, and nothing changes. */
export async function unlock(text: string): Promise<void> {
  const token = text.replace(LEAD, "").replace(WRAPPING, "");
  await request("/owner", { token }).catch((error: unknown) => {
    throw needsToken(error) ? new TickreelError("unauthorized", "that is not this platform’s token") : error;
  });
  setToken(token);
}

/** Takes up the credentials in the address, such as those of the link that `dev` prints. */
export async function unlockFromAddress(): Promise<void> {
  const token = takeCredentials();
  if (!token) return;
  await unlock(token).catch((error: unknown) => {
    if (needsToken(error)) dropUncheckedToken();
    toast(`The link’s token was not used: ${messageOf(error)}`, "bad");
  });
}

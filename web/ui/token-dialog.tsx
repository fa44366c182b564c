import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { messageOf } from "../../room/errors.ts";
import { askingForToken, setToken } from "../access.ts";
import { needsToken, request } from "../platform.ts";
import { Dialog } from "./dialog.tsx";
import { sentence } from "./format.ts";

/** Asks for the owner's token, and remembers it once the platform has accepted it. */
export function TokenDialog(): VNode {
  const [error, setError] = useState<string>();
  const submit = async (form: FormData): Promise<void> => {
    // People paste the whole link, or the whole line of `.dev.vars`.
    const token = String(form.get("token")).replace(/^.*(#token|TICKREEL_TOKEN)=|["'\s]/g, "");
    try {
      await request("/owner", { token });
      setToken(token);
    } catch (thrown) {
      setError(needsToken(thrown) ? "That is not this platform’s token." : sentence(messageOf(thrown)));
    }
  };
  return (
    <Dialog
      title="The owner’s token"
      action="Unlock"
      onSubmit={submit}
      onCancel={() => {
        askingForToken.value = false;
      }}
    >
      <p>
        It is in the link that <code>tickreel dev</code> prints, in <code>.dev.vars</code>, or wherever you
        put it when you deployed. This browser will remember it.
      </p>
      <input type="password" name="token" aria-label="Token" autocomplete="off" required />
      {error && (
        <p class="bad-text" role="alert">
          {error}
        </p>
      )}
    </Dialog>
  );
}

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { messageOf } from "../../room/errors.ts";
import { stopAsking } from "../access.ts";
import { unlock } from "../unlock.ts";
import { Dialog } from "./dialog.tsx";
import { sentence } from "./format.ts";

/** Asks for the owner's token, and remembers it once the platform has accepted it. */
export function TokenDialog(): VNode {
  const [error, setError] = useState<string>();
  const submit = (form: FormData): Promise<void> =>
    unlock(String(form.get("token"))).catch((thrown: unknown) => setError(sentence(messageOf(thrown))));
  return (
    <Dialog title="The owner’s token" action="Unlock" onSubmit={submit} onCancel={() => stopAsking(false)}>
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

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { MAX_REPORT_LENGTH } from "../../room/protocol/socket.ts";
import { Dialog } from "../ui/dialog.tsx";
import { toast } from "../ui/toast.tsx";
import type { LiveRoom } from "./live-room.ts";

/** Flags the moment at which it was opened, with what the player has to say about it. */
export function ReportDialog({ live, onClose }: { live: LiveRoom; onClose(): void }): VNode {
  const [tick] = useState(live.scene.mirror.tick);
  const submit = (form: FormData): void => {
    if (live.seat.send({ type: "report", text: String(form.get("text")), tick })) {
      toast("The moment is flagged. Thank you", "good");
      onClose();
    } else toast("There is no connection, so the report was not sent", "bad");
  };
  return (
    <Dialog title="Report this moment" action="Report" onSubmit={submit} onCancel={onClose}>
      <p>The game’s maker will be able to watch exactly what happened here.</p>
      <input
        name="text"
        aria-label="What happened"
        placeholder="What looked wrong? (optional)"
        autocomplete="off"
        maxLength={MAX_REPORT_LENGTH}
      />
    </Dialog>
  );
}

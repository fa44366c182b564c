import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { messageOf } from "../../room/errors.ts";
import { MAX_REPORT_LENGTH } from "../../room/protocol/socket.ts";
import { Dialog } from "../ui/dialog.tsx";
import { sentence } from "../ui/format.ts";
import { Banner } from "../ui/notice.tsx";
import { hideToast, toast } from "../ui/toast.tsx";
import type { LiveRoom } from "./live-room.ts";

/** Flags the moment at which it was opened. It stays open, with its text, until the room has stored the report. */
export function ReportDialog({ live, onClose }: { live: LiveRoom; onClose(): void }): VNode {
  const [moment, setMoment] = useState(live.room.moment);
  const [sending, setSending] = useState(false);
  const [problem, setProblem] = useState<string>();

  const submit = async (form: FormData): Promise<void> => {
    if (sending) return;
    // Thanks for the report before would read as thanks for this one.
    hideToast();
    if (moment.session !== live.room.session) {
      setProblem(
        "Not sent: the game has restarted since that moment. Report again to flag the new game instead.",
      );
      setMoment(live.room.moment);
      return;
    }
    setSending(true);
    setProblem(undefined);
    try {
      await live.room.report(String(form.get("text")).trim(), moment);
      toast("The moment is flagged. Thank you", "good");
      onClose();
    } catch (error) {
      setProblem(`${sentence(messageOf(error))} Your text is kept.`);
      setSending(false);
    }
  };

  return (
    <Dialog
      title="Report this moment"
      action={sending ? "Sending…" : "Report"}
      onSubmit={submit}
      onCancel={onClose}
    >
      <p>The game’s maker will be able to watch exactly what happened here.</p>
      <input
        name="text"
        aria-label="What happened"
        placeholder="What looked wrong? (optional)"
        autocomplete="off"
        maxLength={MAX_REPORT_LENGTH}
      />
      {problem && <Banner tone="bad">{problem}</Banner>}
    </Dialog>
  );
}

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { createRoom } from "../../client/index.ts";
import { messageOf, TickreelError } from "../../room/errors.ts";
import { readRoomCode } from "../../room/room-codes.ts";
import { Dialog } from "../ui/dialog.tsx";
import { FieldInputs, readFields } from "../ui/field-inputs.tsx";
import { sentence } from "../ui/format.ts";
import { IconButton } from "../ui/icon.tsx";
import { Banner } from "../ui/notice.tsx";
import type { Move } from "./join.ts";
import type { LiveRoom } from "./live-room.ts";

const CHOICES = {
  create: { tab: "New room", action: "Create" },
  join: { tab: "Join by code", action: "Join" },
  watch: { tab: "Watch", action: "Start watching" },
};

type Choice = keyof typeof CHOICES;

interface RoomsProps {
  game: string;
  /** The room that the page is in, if it is in one. */
  live: LiveRoom | undefined;
  switchRoom(move: Move): Promise<void>;
}

/** The room that a typed code or a pasted invitation names. */
function readRoom(typed: string): string {
  const room = /[?&]room=([\w.-]+)/.exec(typed)?.[1] ?? readRoomCode(typed);
  if (room) return room;
  // Any other name would open an empty room of that name.
  throw new TickreelError(
    "not-found",
    `there is no room "${typed.trim()}"; a code has 8 letters and digits, such as K3X-9F-2AB`,
  );
}

function RoomsDialog({ game, live, switchRoom, onClose }: RoomsProps & { onClose(): void }): VNode {
  const description = live?.description.value;
  const options = description?.options ?? {};
  const choices: Choice[] =
    description && !description.spectators ? ["create", "join"] : ["create", "join", "watch"];
  const [choice, choose] = useState<Choice>("create");
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState<string>();

  const moveOf = async (form: FormData): Promise<Move> => {
    const typed = String(form.get("code"));
    if (choice === "watch") return { room: typed.trim() ? readRoom(typed) : null, watch: true };
    if (choice === "join") return { room: readRoom(typed), watch: false };
    return {
      room: await createRoom({ url: location.origin, game, options: readFields(form, options) }),
      watch: false,
    };
  };

  const submit = async (form: FormData): Promise<void> => {
    if (busy) return;
    setBusy(true);
    setProblem(undefined);
    try {
      const move = await moveOf(form);
      const isHere =
        move.room?.toLowerCase() === live?.room.name.toLowerCase() && move.watch === live?.room.watching;
      if (!isHere || live?.connection.value !== "open") await switchRoom(move);
      onClose();
    } catch (error) {
      setProblem(sentence(messageOf(error)));
      setBusy(false);
    }
  };

  return (
    <Dialog
      title="Rooms"
      action={busy ? "Connecting…" : CHOICES[choice].action}
      onSubmit={submit}
      onCancel={onClose}
    >
      <fieldset class="segmented" aria-label="What to do">
        {choices.map((name) => (
          <button
            key={name}
            type="button"
            aria-pressed={name === choice}
            onClick={() => {
              choose(name);
              setProblem(undefined);
            }}
          >
            {CHOICES[name].tab}
          </button>
        ))}
      </fieldset>
      {choice === "create" ? (
        <div class="room-options">
          <p>A private room, for those who have its code or its link.</p>
          <FieldInputs fields={options} />
        </div>
      ) : (
        <input
          name="code"
          aria-label="Room code"
          placeholder={
            choice === "watch" ? "A code, or nothing for any public room" : "The room’s code or link"
          }
          autocomplete="off"
          autocapitalize="characters"
          spellcheck={false}
          required={choice === "join"}
        />
      )}
      {problem && <Banner tone="bad">{problem}</Banner>}
    </Dialog>
  );
}

/** Opens the dialog that creates a private room, joins one by its code, or watches one. */
export function RoomsButton(props: RoomsProps): VNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <IconButton labelled icon="people" label="Rooms" onClick={() => setOpen(true)} />
      {open && <RoomsDialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}

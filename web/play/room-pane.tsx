import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { type Autoplay, MAX_NAME_LENGTH } from "../../room/protocol/socket.ts";
import { isRoomCode } from "../../room/room-codes.ts";
import { askForToken, ownerToken } from "../access.ts";
import { playPath } from "../address.ts";
import { Switch } from "../ui/controls.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Icon } from "../ui/icon.tsx";
import { copyLink } from "../ui/toast.tsx";
import type { Rejoin } from "./join.ts";
import type { LiveRoom } from "./live-room.ts";
import { Tunables } from "./tunables.tsx";

const SWITCHED_BY: Record<Autoplay["by"], string> = {
  owner: "Last switched by the owner.",
  player: "Last switched by you, taking over.",
  room: "Last switched by the room.",
};

interface PaneProps {
  live: LiveRoom;
  rejoin: Rejoin;
}

function Players({ live, rejoin }: PaneProps): VNode {
  const status = live.status.value;
  const [renaming, setRenaming] = useState(false);
  const me = status.players.find(({ id }) => id === live.room.me);
  return (
    <>
      <ul class="players" aria-label="Players">
        {status.players.map(({ id, name, bot, connected }) => (
          <li key={id} title={id}>
            <bdi>{name}</bdi>
            {id === me?.id && <span class="badge">you</span>}
            {bot && <span class="badge">bot</span>}
            {!bot && !connected && <span class="badge warn">away</span>}
            {status.autoplay[id]?.on && <span class="badge">autoplay</span>}
            {bot && ownerToken.value !== null && (
              <button
                type="button"
                class="text"
                data-once
                onClick={() => live.steer({ action: "remove-bot", player: id })}
              >
                Remove
              </button>
            )}
            {id === me?.id && (
              <button type="button" class="text" onClick={() => setRenaming(true)}>
                Change name
              </button>
            )}
          </li>
        ))}
      </ul>
      {renaming && (
        <Dialog
          title="Change your name"
          action="Join again"
          onSubmit={(form) => rejoin({ name: String(form.get("name")).trim() })}
          onCancel={() => setRenaming(false)}
        >
          <p>You will leave your seat, and join again under this name.</p>
          <input name="name" aria-label="Name" defaultValue={me?.name} maxLength={MAX_NAME_LENGTH} required />
        </Dialog>
      )}
    </>
  );
}

/** Hands the player's token to another browser, for a game in which a player has something to keep. */
function OtherDevice({ live }: { live: LiveRoom }): VNode | null {
  const { game, room, token } = live;
  const { sleep, saved = {} } = live.description.value ?? {};
  if (!token || room.watching || !(sleep || Object.keys(saved).length > 0)) return null;
  const link = `${location.origin}${playPath(game, { room: room.name })}#${new URLSearchParams({ player: token })}`;
  return (
    <section>
      <button type="button" onClick={() => copyLink(link, "Copied. Whoever opens this link plays as you")}>
        <Icon name="link" /> Use another device
      </button>
    </section>
  );
}

function AutoplaySwitches({ live }: { live: LiveRoom }): VNode {
  const player = live.room.me;
  const autoplay = live.status.value.autoplay[player];
  return (
    <>
      <Switch
        label="Autoplay"
        on={autoplay?.on ?? false}
        onChange={(on) => live.steer({ action: "autoplay", player, on })}
      />
      <Switch
        label="Arm for the next start"
        on={autoplay?.armed ?? false}
        onChange={(on) => live.steer({ action: "arm", player, on })}
      />
      <p class="muted">{autoplay ? SWITCHED_BY[autoplay.by] : "The game’s bot drives your seat."}</p>
    </>
  );
}

function StopButton({ live }: { live: LiveRoom }): VNode {
  const [confirming, setConfirming] = useState(false);
  return (
    <>
      <button type="button" disabled={live.status.value.ended !== null} onClick={() => setConfirming(true)}>
        Stop this room
      </button>
      {confirming && (
        <Dialog
          title="Stop this room?"
          action="Stop"
          dangerous
          onSubmit={() => {
            setConfirming(false);
            void live.steer({ action: "stop" });
          }}
          onCancel={() => setConfirming(false)}
        >
          <p>
            The game ends for everyone in {live.room.name}, and its recording is closed. Other rooms play on.
          </p>
        </Dialog>
      )}
    </>
  );
}

/** Who is here and, for the owner, all that can be changed about the room but its clock. */
export function RoomPane({ live, rejoin }: PaneProps): VNode {
  const status = live.status.value;
  const description = live.description.value;
  const isOwner = ownerToken.value !== null;
  return (
    <div class="sections">
      <section>
        <h2>
          Players{" "}
          <span class="muted">{description && `${status.players.length} of ${description.maxPlayers}`}</span>
          {isOwner && description?.hasBot && (
            <button type="button" class="small" onClick={() => live.steer({ action: "add-bot" })}>
              <Icon name="plus" /> Add a bot
            </button>
          )}
        </h2>
        <Players live={live} rejoin={rejoin} />
        {!!status.spectators && <p class="muted">{status.spectators} watching</p>}
        {isRoomCode(live.room.name) && (
          <p class="muted">
            This room is private. Its code is <strong class="room-code">{live.room.name}</strong>
          </p>
        )}
      </section>
      <OtherDevice live={live} />
      {isOwner && description && !live.room.watching && (
        <section>
          <h2>Your seat</h2>
          {description.hasBot ? (
            <AutoplaySwitches live={live} />
          ) : (
            <p class="muted">
              This game has no bot, so there is no autoplay. Give it a <code>bot</code> function to get one.
            </p>
          )}
        </section>
      )}
      {isOwner && description && <Tunables live={live} declared={description.tunables} />}
      {isOwner && (
        <section>
          <StopButton live={live} />
        </section>
      )}
      {!isOwner && (
        <section>
          <p class="muted">With the owner’s token you can pause, step and tune this room, and add bots.</p>
          <button type="button" onClick={askForToken}>
            <Icon name="lock" /> Unlock
          </button>
        </section>
      )}
    </div>
  );
}

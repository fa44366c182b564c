import type { VNode } from "preact";
import type { TunableValue } from "../../room/abi/description.ts";
import { Switch, showing } from "../ui/controls.tsx";
import { IconButton } from "../ui/icon.tsx";
import type { LiveRoom } from "./live-room.ts";
import { useMirror } from "./use-mirror.ts";

interface TunableProps {
  name: string;
  value: TunableValue;
  declared: TunableValue;
  onTune(value: TunableValue): void;
}

function Tunable({ name, value, declared, onTune }: TunableProps): VNode {
  if (typeof value === "boolean") return <Switch label={name} on={value} onChange={onTune} />;
  const isNumber = typeof value === "number";
  return (
    <div class="tunable">
      <label for={`tunable-${name}`}>{name}</label>
      {!Object.is(value, declared) && (
        <IconButton icon="restart" label={`Reset ${name} to ${declared}`} onClick={() => onTune(declared)} />
      )}
      <input
        id={`tunable-${name}`}
        ref={showing(String(value))}
        {...(isNumber ? { type: "number", step: "any", required: true } : { type: "text" })}
        // The next arrow key is meant for the game, and would change the value for the whole room.
        onKeyUp={({ key, currentTarget: input }) => key === "Enter" && input.checkValidity() && input.blur()}
        onChange={({ currentTarget: input }) =>
          input.reportValidity() && onTune(isNumber ? input.valueAsNumber : input.value)
        }
      />
    </div>
  );
}

/** The game's tunables, as the room has them now. */
export function Tunables({
  live,
  declared,
}: {
  live: LiveRoom;
  declared: Record<string, TunableValue>;
}): VNode | null {
  const { tunables } = useMirror(live.room.scene, (frame) => frame.tunables);
  const { pendingTunes = {} } = live.status.value;
  if (Object.keys(declared).length === 0) return null;
  return (
    <section>
      <h2>Tunables</h2>
      {Object.entries(declared).map(([name, initial]) => (
        <Tunable
          key={name}
          name={name}
          value={pendingTunes[name] ?? tunables[name] ?? initial}
          declared={initial}
          onTune={(value) => live.steer({ action: "tune", name, value })}
        />
      ))}
      {Object.keys(pendingTunes).length > 0 && (
        <p class="muted">The game gets the new {Object.keys(pendingTunes).join(" and ")} at its next tick.</p>
      )}
    </section>
  );
}

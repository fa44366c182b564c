import type { VNode } from "preact";
import type { TunableValue } from "../../room/abi/description.ts";
import { useMirror } from "../stage/use-mirror.ts";
import { Switch, showing } from "../ui/controls.tsx";
import { IconButton } from "../ui/icon.tsx";
import type { LiveRoom } from "./live-room.ts";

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
  const { tunables } = useMirror(live.scene, (frame) => frame.tunables);
  if (Object.keys(declared).length === 0) return null;
  return (
    <section>
      <h2>Tunables</h2>
      {Object.entries(declared).map(([name, initial]) => (
        <Tunable
          key={name}
          name={name}
          value={tunables[name] ?? initial}
          declared={initial}
          onTune={(value) => live.steer({ action: "tune", name, value })}
        />
      ))}
    </section>
  );
}

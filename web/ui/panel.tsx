import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { IconButton } from "./icon.tsx";

/** The width from which the styles put the panel beside the stage. */
const WIDE = "(min-width: 860px)";

interface Panel {
  open: boolean;
  toggle(): void;
}

/** Whether the side panel is shown. Until the reader chooses, it is where it is `useful` and there is room. */
export function usePanel(useful: boolean): Panel {
  const [chosen, choose] = useState<boolean>();
  const [wide] = useState(() => matchMedia(WIDE).matches);
  const open = chosen ?? (useful && wide);
  return { open, toggle: () => choose(!open) };
}

export function PanelButton({ open, toggle }: Panel): VNode {
  return <IconButton icon="panel" label="Panel" aria-expanded={open} onClick={toggle} />;
}

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { IconButton } from "./icon.tsx";

/** The width from which the styles put the panel beside the stage. */
const WIDE = "(min-width: 860px)";

interface Panel {
  open: boolean;
  toggle(): void;
}

/** Whether the side panel is shown. It starts open if it was `asked` for, or is `useful` and there is room. */
export function usePanel(useful: boolean, asked = false): Panel {
  const [chosen, choose] = useState<boolean | undefined>(asked || undefined);
  const [wide] = useState(() => matchMedia(WIDE).matches);
  const open = chosen ?? (useful && wide);
  return { open, toggle: () => choose(!open) };
}

export function PanelButton({ open, toggle }: Panel): VNode {
  return <IconButton icon="panel" label="Panel" aria-expanded={open} onClick={toggle} />;
}

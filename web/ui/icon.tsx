import type { ButtonHTMLAttributes, VNode } from "preact";

/** Strokes on a grid of 24. */
const PATHS = {
  play: "M8 5.5v13l11-6.5z",
  pause: "M7.5 5.5h2v13h-2zM14.5 5.5h2v13h-2z",
  forward: "M6.5 6.5v11l8-5.5zM18 6v12",
  back: "M17.5 6.5v11l-8-5.5zM6 6v12",
  restart: "M4.5 12a7.5 7.5 0 1 0 2.4-5.5L4.5 9M4.5 4.5V9H9",
  flag: "M6 21V4h12l-3 4.5 3 4.5H6",
  link: "M10 14l4-4M11 7l1.5-1.5a4.2 4.2 0 0 1 6 6L17 13M13 17l-1.5 1.5a4.2 4.2 0 0 1-6-6L7 11",
  share: "M12 15V4M7.5 8L12 3.5 16.5 8M5 12.5v7h14v-7",
  download: "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 19.5h14",
  open: "M4 18.5v-13h5.5l2 2.5H20v10.5z",
  keep: "M7 4h10v16l-5-4-5 4z",
  trash: "M4.5 7h15M9.5 7V4.5h5V7M6.5 7l1 12.5h9l1-12.5",
  panel: "M4 5h16v14H4zM14.5 5v14",
  close: "M6.5 6.5l11 11M17.5 6.5l-11 11",
  check: "M5 12.5l4.5 4.5L19 7.5",
  warning: "M12 4l9 15.5H3zM12 10v4M12 16.8v.1",
  people:
    "M9 11a3 3 0 1 0 0-6 3 3 0 0 0 0 6M3.5 19a5.5 5.5 0 0 1 11 0M15.5 5.4a3 3 0 0 1 0 5.2M17.5 14.2a5.5 5.5 0 0 1 3 4.8",
  plus: "M12 5.5v13M5.5 12h13",
  lock: "M5.5 11h13v9h-13zM8.5 11V8a3.5 3.5 0 0 1 7 0v3",
  exit: "M10 4.5H5v15h5M10 12h10M16 8l4 4-4 4",
  previous: "M14.5 6l-6 6 6 6",
  next: "M9.5 6l6 6-6 6",
  filter: "M4 7h16M7 12h10M10 17h4",
  table: "M4 5h16v14H4zM4 10h16M10 10v9",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

type IconButtonProps = ButtonHTMLAttributes<HTMLButtonElement> & {
  icon: IconName;
  label: string;
  /** Writes the label, or this part of it, beside the icon where there is room. */
  labelled?: true | string;
  /** Its keyboard shortcut. */
  keys?: string;
};

export function IconButton({ icon, label, labelled, keys, ...rest }: IconButtonProps): VNode {
  return (
    <button
      type="button"
      class={labelled ? "shrinks" : "square quiet"}
      aria-label={label}
      title={keys ? `${label} (${keys})` : label}
      {...rest}
    >
      <Icon name={icon} />
      {labelled && <span>{labelled === true ? label : labelled}</span>}
    </button>
  );
}

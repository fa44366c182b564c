import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { ToolProps } from "../replay/tools.tsx";
import { highlight, type Span } from "./highlight.ts";
import { ProbeCard } from "./probe-card.tsx";
import { type Line, ProbeConsole } from "./probe-console.ts";
import { WriteTrail } from "./write-trail.ts";

/** How many lines are drawn to either side of the one that matters, and added by each press for more. */
const REACH = 600;
const MAX_LINE_LENGTH = 1000;

function Code({ spans }: { spans: Span[] }): VNode {
  const text = spans.map((span) => span.text).join("");
  const indent = /^\s*/.exec(text)?.[0].replaceAll("\t", "  ").length ?? 0;
  return (
    // A line that wraps goes on under its own start.
    <code style={{ "--indent": Math.min(indent, 16) + 2 }}>
      {text.length > MAX_LINE_LENGTH
        ? `${text.slice(0, MAX_LINE_LENGTH)}…`
        : spans.map(({ kind, text }) => (kind ? <span class={kind}>{text}</span> : text))}
    </code>
  );
}

function middleOf(element: Element): number {
  const { top, height } = element.getBoundingClientRect();
  return top + height / 2;
}

interface ListingProps extends ToolProps {
  file: string;
  text: string;
  /** The line to light, if it is in this file. Each new object is scrolled to. */
  lit: Line | undefined;
}

/** One file of the recorded source. A click on a line puts the probe under it. */
export function Listing({ state, file, text, lit }: ListingProps): VNode {
  const probe = state.part(ProbeConsole);
  const lines = useMemo(() => highlight(text.trimEnd()), [text]);
  const [litLine, probed] = [lit, probe.at.value].map((at) => (at?.file === file ? at.line : undefined));
  const middle = useMemo(() => litLine ?? probed ?? 1, [litLine]);
  const [reach, setReach] = useState(REACH);
  const [first, last] = [Math.max(1, middle - reach), Math.min(lines.length, middle + reach)];
  const holder = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const listing = holder.current;
    const line = listing?.querySelector(".line[aria-current=true]");
    // On a phone, `scrollIntoView` would move the panel too, and the button that was pressed with it.
    if (listing && line) listing.scrollBy(0, middleOf(line) - middleOf(listing));
    // The list of writes takes its room from the listing.
  }, [lit, state.part(WriteTrail).listed.value]);
  const toggle = (line: number): void => {
    // A drag that selects text ends in a click too.
    if (getSelection()?.isCollapsed === false) return;
    probe.place(line === probed ? undefined : { file, line });
  };
  const more = (
    <button type="button" class="small" onClick={() => setReach(reach + REACH)}>
      Show more lines
    </button>
  );
  return (
    <div class="listing" ref={holder}>
      {first > 1 && more}
      <ol aria-label={file}>
        {lines.slice(first - 1, last).map((spans, at) => {
          const line = first + at;
          return (
            <li key={line}>
              {/* biome-ignore lint/a11y: the button is for the keyboard, and its click reaches the line. */}
              <div class="line" aria-current={line === litLine} onClick={() => toggle(line)}>
                <button
                  type="button"
                  class="text"
                  aria-label={`Probe line ${line}`}
                  aria-expanded={line === probed}
                >
                  {line}
                </button>
                <Code spans={spans} />
              </div>
              {line === probed && <ProbeCard state={state} />}
            </li>
          );
        })}
      </ol>
      {last < lines.length && more}
    </div>
  );
}

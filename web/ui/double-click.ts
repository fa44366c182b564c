const CONTROL = "button, a, summary, input, select, textarea, dialog";
/** Controls that a second click would switch back or run twice. */
const ONCE = "[aria-pressed], [aria-expanded], [role=switch], [data-once]";

/**
 * Makes a double click count as one wherever its second half would do harm: on a toggle, or on whatever the first
 * half put under the pointer, such as a dialog. Other buttons, such as Step, still take every click.
 */
export function mergeDoubleClicks(): void {
  let first: Element | null = null;
  const filter = (event: MouseEvent): void => {
    const control = event.target instanceof Element ? event.target.closest(CONTROL) : null;
    if (event.detail <= 1) first = control;
    else if (first && (control !== first || first.matches(ONCE))) {
      event.preventDefault();
      event.stopPropagation();
    }
  };
  for (const type of ["mousedown", "click"] as const) addEventListener(type, filter, { capture: true });
}

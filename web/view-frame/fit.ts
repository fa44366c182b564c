/* Fits a view that was written for one screen to any stage and either theme. */

const TRANSPARENT = "rgba(0, 0, 0, 0)";

/** Elements that bring colours of their own, or styles that cannot be read. */
const PAINTED = "canvas, svg, link[rel=stylesheet], [color], [bgcolor]";
const COLOR_PROPERTIES = ["color", "color-scheme", "background", "background-color", "background-image"];

function setsColor(style: CSSStyleDeclaration): boolean {
  return COLOR_PROPERTIES.some((name) => style.getPropertyValue(name) !== "");
}

function ruleSetsColor(rule: CSSRule): boolean {
  if (rule instanceof CSSImportRule || (rule instanceof CSSStyleRule && setsColor(rule.style))) return true;
  // Media queries and nested rules hold more.
  return [...(Reflect.get(rule, "cssRules") ?? [])].some(ruleSetsColor);
}

/** Whether the view has chosen any colour, so that the page's theme may not suit it. */
function hasOwnColors(): boolean {
  if (document.querySelector(PAINTED)) return true;
  // The first sheet is the frame's own.
  const sheets = [...document.styleSheets].slice(1).concat(document.adoptedStyleSheets);
  return (
    sheets.some(({ cssRules }) => [...cssRules].some(ruleSetsColor)) ||
    [...document.querySelectorAll<HTMLElement>("[style]")].some(({ style }) => setsColor(style))
  );
}

function takesRoom(node: Node): boolean {
  return node instanceof Text
    ? node.data.trim() !== ""
    : node instanceof Element && !node.matches("style, audio");
}

function isUnpainted(element: Element): boolean {
  const { backgroundColor, backgroundImage } = getComputedStyle(element);
  return backgroundColor === TRANSPARENT && backgroundImage === "none";
}

/** The canvas that is all of a view, unless the view has placed it itself. */
function loneCanvas(element: HTMLElement): HTMLCanvasElement | undefined {
  const [first, second] = [...element.childNodes].filter(takesRoom);
  if (second || !(first instanceof HTMLCanvasElement)) return undefined;
  const { position, transform } = getComputedStyle(first);
  return position === "static" && transform === "none" ? first : undefined;
}

/** A transform, unlike a new size, keeps the canvas's shape and the `offsetX` of a touch on it. */
function center(canvas: HTMLCanvasElement, { clientWidth, clientHeight }: HTMLElement): void {
  const { offsetLeft, offsetTop, offsetWidth, offsetHeight, style } = canvas;
  const right = Math.trunc((clientWidth - offsetWidth) / 2) - offsetLeft;
  const down = Math.trunc((clientHeight - offsetHeight) / 2) - offsetTop;
  style.scale = String(Math.min(1, clientWidth / offsetWidth, clientHeight / offsetHeight));
  style.translate = `${right}px ${down}px`;
}

/**
 * Each frame from now on, fits a lone canvas to the stage, and lets a finger scroll anything else that overflows.
 * A view has the page's theme until it first chooses a colour.
 */
export function keepFitted(element: HTMLElement): void {
  let centered: HTMLCanvasElement | undefined;
  let isThemed = true;
  const fit = (): void => {
    requestAnimationFrame(fit);
    const { classList } = document.documentElement;
    isThemed &&= !hasOwnColors();
    classList.toggle("themed", isThemed);
    const canvas = loneCanvas(element);
    if (centered && centered !== canvas) Object.assign(centered.style, { scale: "", translate: "" });
    centered = canvas;
    if (canvas) center(canvas, element);
    const overflows =
      element.scrollHeight > element.clientHeight || element.scrollWidth > element.clientWidth;
    classList.toggle("fitted", canvas !== undefined);
    classList.toggle("matted", canvas !== undefined && [element, document.body].every(isUnpainted));
    classList.toggle("scrolls", !canvas && overflows);
  };
  requestAnimationFrame(fit);
}

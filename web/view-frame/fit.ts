/* A view is written for one screen and shown on all of them. This makes up the difference. */

const TRANSPARENT = "rgba(0, 0, 0, 0)";

/** Whether a view leaves its colours to the browser, so that either theme suits it. */
export function isColorless(code: string): boolean {
  return !/color|background|canvas|svg/i.test(code);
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

/** Each frame from now on, fits a lone canvas to the stage, and lets a finger scroll anything else that overflows. */
export function keepFitted(element: HTMLElement): void {
  let centered: HTMLCanvasElement | undefined;
  const fit = (): void => {
    requestAnimationFrame(fit);
    const canvas = loneCanvas(element);
    if (centered && centered !== canvas) Object.assign(centered.style, { scale: "", translate: "" });
    centered = canvas;
    if (canvas) center(canvas, element);
    const overflows =
      element.scrollHeight > element.clientHeight || element.scrollWidth > element.clientWidth;
    const { classList } = document.documentElement;
    classList.toggle("fitted", canvas !== undefined);
    classList.toggle("matted", canvas !== undefined && [element, document.body].every(isUnpainted));
    classList.toggle("scrolls", !canvas && overflows);
  };
  requestAnimationFrame(fit);
}

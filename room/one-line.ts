const CONTROLS = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** Text with line breaks, controls and direction overrides as visible escapes, so that a player's cannot forge a line. */
export function oneLine(text: string): string {
  return text.replace(CONTROLS, (character) =>
    character === "\n" ? "\\n" : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** A message of exactly these lines, whatever they quote. */
export function joinLines(lines: string[]): string {
  return lines.map(oneLine).join("\n");
}

// What both the game and its view need lives here, since a view cannot import values from game.ts.

/** The arena is a square this wide. */
export const SIZE = 20;

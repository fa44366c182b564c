// What both the game and its view need lives here, since players are never sent game.ts.

/** The arena is a square this wide. */
export const SIZE = 20;

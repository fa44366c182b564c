const MOODS = "Bold Brave Calm Eager Jolly Keen Lucky Merry Nimble Proud Quick Quiet Sly Sunny Wild Witty";
const ANIMALS = "Bear Crab Crow Fox Frog Hare Heron Koala Lynx Mole Moose Newt Otter Owl Seal Yak";

function oneOf(words: string): string | undefined {
  const choices = words.split(" ");
  return choices[Math.floor(Math.random() * choices.length)];
}

/** A name for a player who gave none, which others can read and say. */
export function guestName(): string {
  return `${oneOf(MOODS)} ${oneOf(ANIMALS)}`;
}

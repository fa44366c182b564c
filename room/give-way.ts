/** Lets whatever shares this thread, such as a live room, have its turn. */
export function giveWay(): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve));
}

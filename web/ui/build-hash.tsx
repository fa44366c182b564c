import type { VNode } from "preact";
import { OBSERVED_BUILD } from "../../room/recording/segment.ts";

/** How many digits of a build's hash, or of a commit's, a list shows. */
export const SHORT_HASH = 7;

/** A build in a list. Its whole hash is the tooltip. */
export function BuildHash({ build }: { build: string }): VNode {
  return <code title={build}>{build === OBSERVED_BUILD ? build : build.slice(0, SHORT_HASH)}</code>;
}

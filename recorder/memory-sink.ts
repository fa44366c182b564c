import { concatBytes } from "@noble/hashes/utils.js";
import { TickreelError } from "../room/errors.ts";
import { buildLines, manifestLine, segmentLine } from "../room/recording/lines.ts";
import type { Delivery, Sink } from "../room/recording/sink.ts";

/** A sink that keeps what it is given. */
export interface MemorySink extends Sink {
  /** The ids of the sessions that have arrived, oldest first. */
  readonly sessions: string[];
  /** A session as the bytes of a `.tickreel` file. The default is the newest. */
  recording(session?: string): Uint8Array<ArrayBuffer>;
}

/** The lines that a recording has before its first segment. */
export function openingLines({ game, segment, build, reason }: Delivery): Uint8Array[] {
  const manifest = manifestLine({ game, session: segment.header.session, reason });
  return [manifest, ...buildLines(build)];
}

/** A sink for tests, and for pages that offer their recording as a download. */
export function memorySink(): MemorySink {
  const bySession = new Map<string, Delivery[]>();
  return {
    get sessions(): string[] {
      return [...bySession.keys()];
    },
    write(delivery): void {
      const { session } = delivery.segment.header;
      const deliveries = bySession.get(session) ?? [];
      deliveries.push(delivery);
      bySession.set(session, deliveries);
    },
    recording(session = [...bySession.keys()].at(-1)): Uint8Array<ArrayBuffer> {
      const deliveries = bySession.get(session ?? "") ?? [];
      const [first] = deliveries;
      if (!first) {
        const known = [...bySession.keys()].join(", ") || "none yet; call save or close first";
        throw new TickreelError(
          "not-found",
          `the sink has no session${session ? ` ${session}` : ""}; it has ${known}`,
        );
      }
      return concatBytes(...openingLines(first), ...deliveries.map(({ segment }) => segmentLine(segment)));
    },
  };
}

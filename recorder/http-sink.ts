import { TickreelError } from "../room/errors.ts";
import { HttpError, type Method, type RequestOptions, sendRequest } from "../room/protocol/http.ts";
import type { Sink } from "../room/recording/sink.ts";
import type { Build } from "../room/sandbox/build.ts";
import { packSegment } from "./pack-segment.ts";

/** A request that takes longer has failed. */
const REQUEST_TIMEOUT_MS = 30_000;

/** The options of `httpSink`. */
export interface HttpSinkOptions {
  /** The platform's address, such as "https://tickreel.example.workers.dev". */
  url: string | URL;
  /** An ingest token, from `tickreel token <game>`, or the owner's token. */
  token: string;
  /** What the Sessions panel shows as the room. The default is the session's id. */
  room?: string;
}

async function gzip(text: string): Promise<ArrayBuffer> {
  return new Response(new Blob([text]).stream().pipeThrough(new CompressionStream("gzip"))).arrayBuffer();
}

/** Makes an overloaded or failing platform `unavailable`, so that the upload is retried. Other refusals are final. */
function asRetryable(error: unknown): unknown {
  const isPassing = error instanceof HttpError && (error.status >= 500 || error.status === 429);
  return isPassing ? new TickreelError("unavailable", error.message, { cause: error }) : error;
}

/** A sink that sends segments to a platform. It works wherever `fetch` does. */
export function httpSink({ url, token, room }: HttpSinkOptions): Sink {
  const base = String(url).replace(/(\/sessions\/ingest)?\/?$/, "/");
  if (!/^https?:/i.test(base) || !URL.canParse(base)) {
    throw new TickreelError(
      "invalid-request",
      `httpSink needs the platform's http(s) address, but got ${url}`,
    );
  }
  if (typeof token !== "string" || token.trim() === "") {
    throw new TickreelError("invalid-request", "httpSink needs a token; `tickreel token <game>` prints one");
  }
  const offered = new Set<string>();

  async function send(
    method: Method,
    path: string,
    request: RequestOptions,
    abandoned?: AbortSignal,
  ): Promise<void> {
    const headers = { "content-type": "application/json", ...request.headers };
    // Node may collect an `AbortSignal.timeout` that only `AbortSignal.any` holds, and then it never fires.
    const late = new AbortController();
    const timer = setTimeout(
      () => late.abort(`no answer in ${REQUEST_TIMEOUT_MS / 1000} s`),
      REQUEST_TIMEOUT_MS,
    );
    const signal = abandoned ? AbortSignal.any([late.signal, abandoned]) : late.signal;
    try {
      const response = await sendRequest({ url: base, token }, method, path, { ...request, headers, signal });
      await response.body?.cancel();
    } catch (error) {
      throw asRetryable(error);
    } finally {
      clearTimeout(timer);
    }
  }

  async function offer({ info, bytes, source }: Build, abandoned?: AbortSignal): Promise<void> {
    try {
      await send("PUT", `builds/${info.hash}`, { body: bytes }, abandoned);
      if (source) await send("PUT", `builds/${info.hash}/source`, { body: source.bytes }, abandoned);
    } catch (error) {
      // An ingest token may not store builds. The session is watchable once the owner publishes this one.
      if (!(error instanceof TickreelError && ["forbidden", "unauthorized"].includes(error.code)))
        throw error;
    }
    offered.add(info.hash);
  }

  return {
    async write({ game, segment, build }, abandoned): Promise<void> {
      if (build && !offered.has(build.info.hash)) await offer(build, abandoned);
      const body = await gzip(
        JSON.stringify({ game, room: room ?? segment.header.session, segment: await packSegment(segment) }),
      );
      await send("POST", "sessions/ingest", { body, headers: { "content-encoding": "gzip" } }, abandoned);
    },
  };
}

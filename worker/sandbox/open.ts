/// <reference lib="esnext.disposable" />
import guestScript from "../../dist/sandbox-guest.txt";
import { messageOf, TickreelError } from "../../room/errors.ts";
import type { Build, BuildInfo } from "../../room/sandbox/build.ts";
import { GUEST_MAIN, guestModules } from "../../room/sandbox/guest-modules.ts";
import { type PortReply, type PortRequest, portSandbox } from "../../room/sandbox/port.ts";
import type { Sandbox } from "../../room/sandbox/sandbox.ts";

/** The CPU of one held stub: a room reopens its own every segment, and a job keeps one throughout. */
const CPU_MS = { room: 30_000, job: 300_000 };

export interface SandboxOptions {
  info: BuildInfo;
  /** Rooms and jobs get different isolates, so that an export cannot crowd out a live game. */
  purpose: keyof typeof CPU_MS;
  /** Called only if the isolate is not running yet. */
  fetchBuild(): Promise<Build>;
}

export interface WorkerSandbox extends Sandbox {
  /** Starts a new invocation, with a fresh CPU budget. Simulations carry over if the isolate still runs. */
  reopen(): void;
}

interface Line {
  call(request: PortRequest): Promise<PortReply>;
  [Symbol.dispose](): void;
}

/** The loader remembers a failed load under its id, so the next try needs another. */
const failedLoads = new Map<string, number>();

function workerCode(build: Build, cpuMs: number): WorkerLoaderWorkerCode {
  const modules = guestModules(build, guestScript).map(([name, contents]) => [
    name,
    typeof contents === "string" ? contents : { wasm: contents.buffer },
  ]);
  return {
    compatibilityDate: build.info.compatibilityDate,
    mainModule: GUEST_MAIN,
    modules: Object.fromEntries(modules),
    globalOutbound: null,
    limits: { cpuMs },
  };
}

async function openLine(loader: WorkerLoader, { info, purpose, fetchBuild }: SandboxOptions): Promise<Line> {
  const name = `${purpose}-${info.hash}`;
  const failures = failedLoads.get(name) ?? 0;
  // What the callback throws comes back without its class.
  let fetching: Promise<Build> | undefined;
  const worker = loader.get(`${name}-${failures}`, async () => {
    fetching = fetchBuild();
    return workerCode(await fetching, CPU_MS[purpose]);
  });
  try {
    // The entrypoint is the one in guest.ts.
    return await (worker.getEntrypoint() as unknown as { open(): Promise<Line> }).open();
  } catch (cause) {
    failedLoads.set(name, failures + 1);
    await fetching;
    const message = `build ${info.hash} did not start: ${messageOf(cause)}`;
    throw new TickreelError(
      /Failed to start Worker/.test(message) ? "invalid-build" : "unavailable",
      message,
      { cause },
    );
  }
}

function brokenLine(cause: unknown): TickreelError {
  const reason = messageOf(cause);
  return /CPU/.test(reason)
    ? new TickreelError("game-stuck", "the game used up its CPU time; look for an endless loop", { cause })
    : new TickreelError("simulation-lost", `the sandbox stopped: ${reason}`, { cause });
}

/** A build in a Dynamic Worker, with no network and no bindings. It holds a stub only while simulations are open. */
export function openSandbox(loader: WorkerLoader, options: SandboxOptions): WorkerSandbox {
  const simulations = new Set<string>();
  let line: Promise<Line> | undefined;

  function reopen(): void {
    // Calls that were already made on it still finish.
    line?.then((held) => held[Symbol.dispose]()).catch(() => {});
    line = undefined;
  }

  async function port(request: PortRequest): Promise<PortReply> {
    line ??= openLine(loader, options);
    const used = line;
    simulations.add(request.simulation);
    let over = request.method === "close" || request.method === "traceSetup";
    try {
      const reply = await (await used).call(request).catch((cause) => Promise.reject(brokenLine(cause)));
      over ||= "error" in reply && (request.method === "create" || request.method === "restore");
      return reply;
    } catch (error) {
      over = true;
      if (line === used) reopen();
      throw error;
    } finally {
      if (over) simulations.delete(request.simulation);
      if (simulations.size === 0) reopen();
    }
  }

  return { ...portSandbox(port, options.info), reopen };
}

/// <reference lib="esnext.disposable" />
import guestScript from "../../dist/sandbox-guest.txt";
import { messageOf, TickreelError } from "../../room/errors.ts";
import { hashBytes } from "../../room/hash.ts";
import type { Build, BuildInfo } from "../../room/sandbox/build.ts";
import { GUEST_MAIN, guestModules } from "../../room/sandbox/guest-modules.ts";
import { type PortReply, type PortRequest, portSandbox } from "../../room/sandbox/port.ts";
import type { Sandbox } from "../../room/sandbox/sandbox.ts";

/** The CPU of one held stub. A room reopens its own every segment. */
const CPU_MS = { room: 30_000, job: 300_000 };
/** A job's stub is reopened after this much play, which a game that kept up with its clock replays in less time. */
const JOB_STUB_SECONDS = 60;

/** An id must change with any of its Worker's contents, and an upgrade of Tickreel changes this script. */
let guestVersion: string | undefined;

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

interface PortStub {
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

async function openStub(
  loader: WorkerLoader,
  { info, purpose, fetchBuild }: SandboxOptions,
): Promise<PortStub> {
  guestVersion ??= await hashBytes(new Uint8Array(new TextEncoder().encode(guestScript)));
  const name = `${purpose}-${info.hash}-${guestVersion.slice(0, 16)}`;
  const failures = failedLoads.get(name) ?? 0;
  // What the callback throws comes back without its class.
  let fetching: Promise<Build> | undefined;
  const worker = loader.get(`${name}-${failures}`, async () => {
    fetching = fetchBuild();
    return workerCode(await fetching, CPU_MS[purpose]);
  });
  try {
    // The entrypoint is the one in guest.ts.
    return await (worker.getEntrypoint() as unknown as { open(purpose: string): Promise<PortStub> }).open(
      purpose,
    );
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

function stubFailure(cause: unknown, { purpose }: SandboxOptions): TickreelError {
  const reason = messageOf(cause);
  if (!/CPU/.test(reason))
    return new TickreelError("simulation-lost", `the sandbox stopped: ${reason}`, { cause });
  // The game got through these ticks when they were played, so a replay that runs out is no sign of a loop.
  return purpose === "job"
    ? new TickreelError("unavailable", "the replay ran out of CPU time; ask for fewer ticks", { cause })
    : new TickreelError("game-stuck", "the game used up its CPU time; look for an endless loop", { cause });
}

/** The tick where a request may leave its simulation, if it moves it. */
function tickAfter(request: PortRequest): number | undefined {
  if (request.method === "restore") return request.snapshot.tick;
  if (request.method === "rebuild")
    return request.batch.steps.findLast((step) => step.type === "frame")?.tick;
  if (request.method !== "run" && request.method !== "play") return undefined;
  // Both take a script or a turn.
  return (request.args[0] as { toTick: number }).toTick;
}

/** A build in a Dynamic Worker, with no network and no bindings. It holds a stub only while simulations are open. */
export function openSandbox(loader: WorkerLoader, options: SandboxOptions): WorkerSandbox {
  /** The tick that each open simulation was last sent to. */
  const simulations = new Map<string, number>();
  const maxJobTicks = JOB_STUB_SECONDS * options.info.description.tickRate;
  let ticksOnStub = 0;
  let stub: Promise<PortStub> | undefined;

  function reopen(): void {
    // Calls that were already made on it still finish.
    stub?.then((held) => held[Symbol.dispose]()).catch(() => {});
    stub = undefined;
    ticksOnStub = 0;
  }

  async function port(request: PortRequest): Promise<PortReply> {
    const from = simulations.get(request.simulation);
    const to = tickAfter(request) ?? from ?? 0;
    const ticks = Math.max(0, to - (from ?? to));
    if (options.purpose === "job" && ticks > 0 && ticksOnStub >= maxJobTicks) reopen();
    ticksOnStub += ticks;
    simulations.set(request.simulation, to);
    stub ??= openStub(loader, options);
    const used = stub;
    let over = request.method === "close" || request.method === "traceSetup";
    try {
      const reply = await (await used)
        .call(request)
        .catch((cause) => Promise.reject(stubFailure(cause, options)));
      over ||= "error" in reply && (request.method === "create" || request.method === "restore");
      return reply;
    } catch (error) {
      over = true;
      if (stub === used) reopen();
      throw error;
    } finally {
      if (over) simulations.delete(request.simulation);
      if (simulations.size === 0) reopen();
    }
  }

  return { ...portSandbox(port, options.info), reopen };
}

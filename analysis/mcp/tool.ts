import { z } from "zod";
import { TickreelError } from "../../room/errors.ts";
import type { BugList } from "../../room/protocol/bug.ts";
import type { LinkOptions, SharedLink } from "../../room/protocol/link.ts";
import type { SessionFilters, SessionPage } from "../../room/protocol/session.ts";
import { rerunInMemory } from "../../room/replay/rerun.ts";
import type { Sandbox } from "../../room/sandbox/sandbox.ts";
import type { ProbeOptions, ProbeResult } from "../probe/probe.ts";
import { type OpenSession, SessionReader } from "../query/reader.ts";
import type { QueryResult, ResultLimits, SessionChoice } from "../sql/query.ts";
import { otherCode, session } from "./arguments.ts";
import type { ExploreRequest } from "./explore-tool.ts";

/** The code of a game's folder, with the build that it runs. */
type OtherCode = Sandbox & Pick<OpenSession, "build">;

/** Where the tools find sessions. The Worker supplies its store; the CLI, a platform or files. */
export interface Archive {
  list(filters: SessionFilters): Promise<SessionPage>;
  /** `id` may be "last". The session is open only while `work` runs. */
  read<T>(id: string, work: (session: OpenSession) => Promise<T>): Promise<T>;
  /** The bugs of a game or of all, where the sessions are a platform's. */
  bugs?(game: string | undefined): Promise<BugList>;
  /** The game in a folder, where the tools run beside the author's files. */
  loadFolder?(folder: string): Promise<OtherCode>;
  /** Runs a probe, where the tools can start a sandbox for it. */
  probe?(options: Omit<ProbeOptions, "isolate">): Promise<ProbeResult>;
  /** Searches the game in a folder for a failure, there too. */
  explore?(request: ExploreRequest): Promise<object>;
  /** Makes a link, where the tools run for a platform's owner. */
  link?(session: string, options: LinkOptions): Promise<SharedLink>;
  /** Runs a query, where the tools run beside DuckDB. */
  sql?(
    query: string,
    choice: SessionChoice,
    limits: ResultLimits,
  ): Promise<{ result: QueryResult; warnings: string[] }>;
}

export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  title: string;
  description: string;
  input: Input;
  /** It is offered only where the archive has this. */
  needs?: keyof Archive;
  /** It adds a file. No tool changes or removes anything. */
  writes?: boolean;
  run(args: z.output<Input>, archive: Archive): Promise<object>;
}

/** The part of an archive that a tool `needs`. */
export function provided<Part>(part: Part | undefined): Part {
  if (part === undefined) throw new TickreelError("internal", "a tool was offered where it cannot run");
  return part;
}

/** The code that a tool's `with` names, if it names any. */
export async function loadOtherCode(archive: Archive, folder: unknown): Promise<OtherCode | undefined> {
  if (folder === undefined) return undefined;
  if (archive.loadFolder) return archive.loadFolder(String(folder));
  throw new TickreelError(
    "invalid-request",
    "a platform cannot read your folders; use `tickreel mcp` for that",
  );
}

/** The session itself or, given other code, its rerun on that code. */
async function playOn(
  opened: OpenSession,
  other: OtherCode | undefined,
): Promise<OpenSession & { notes: string[] }> {
  if (!other) return { ...opened, notes: [] };
  const { stream, warnings } = await rerunInMemory({ ...opened, other });
  return { stream, sandbox: other, build: other.build, live: false, notes: warnings };
}

/**
 * A tool that asks about one session. Its answer names the session, and warns of gaps and divergences.
 * Unless it has a `with` of its own, `with` makes it ask about a rerun.
 */
export function sessionTool<Shape extends z.ZodRawShape>({
  input,
  ask,
  ...names
}: Pick<Tool, "name" | "title" | "description"> & {
  input: Shape;
  ask(reader: SessionReader, args: z.output<z.ZodObject<Shape>>, archive: Archive): Promise<object>;
}): Tool {
  // A misspelt argument is refused, since ignoring it would answer another question.
  const schema = z.strictObject({ session, with: otherCode, ...input });
  return {
    ...names,
    input: schema,
    run: (args, archive) =>
      archive.read(String(args.session), async (opened) => {
        const other = "with" in input ? undefined : await loadOtherCode(archive, args.with);
        const { notes, ...played } = await playOn(opened, other);
        const reader = new SessionReader(played);
        try {
          // The server has parsed the arguments with this schema.
          const answer = await ask(reader, args as z.output<z.ZodObject<Shape>>, archive);
          const own: string[] = "warnings" in answer && Array.isArray(answer.warnings) ? answer.warnings : [];
          const warnings = [...new Set([...notes, ...(await reader.warnings()), ...own])];
          return {
            session: opened.stream.header.session,
            ...answer,
            warnings: warnings.length > 0 ? warnings : undefined,
          };
        } finally {
          await reader.close();
        }
      }),
  };
}

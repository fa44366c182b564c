import { z } from "zod";
import type { SessionFilters, SessionPage } from "../../room/protocol/session.ts";
import type { Sandbox } from "../../room/sandbox/sandbox.ts";
import { type OpenSession, SessionReader } from "../query/reader.ts";
import { session } from "./arguments.ts";

/** Where the tools find sessions. The Worker supplies its store; the CLI, a platform or files. */
export interface Archive {
  list(filters: SessionFilters): Promise<SessionPage>;
  /** `id` may be "last". The session is open only while `work` runs. */
  read<T>(id: string, work: (session: OpenSession) => Promise<T>): Promise<T>;
  /** The game in a folder, where the tools run beside the author's files. */
  loadFolder?(folder: string): Promise<Sandbox>;
}

export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  title: string;
  description: string;
  input: Input;
  run(args: z.output<Input>, archive: Archive): Promise<object>;
}

/** A tool that asks about one session. Its answer names the session, and warns of gaps and divergences. */
export function sessionTool<Shape extends z.ZodRawShape>({
  input,
  ask,
  ...names
}: Pick<Tool, "name" | "title" | "description"> & {
  input: Shape;
  ask(reader: SessionReader, args: z.output<z.ZodObject<Shape>>, archive: Archive): Promise<object>;
}): Tool {
  // A misspelt argument is refused, since ignoring it would answer another question.
  const schema = z.strictObject({ session, ...input });
  return {
    ...names,
    input: schema,
    run: (args, archive) =>
      archive.read(String(args.session), async (opened) => {
        const reader = new SessionReader(opened);
        try {
          // The server has parsed the arguments with this schema.
          const answer = await ask(reader, args as z.output<z.ZodObject<Shape>>, archive);
          const own: string[] = "warnings" in answer && Array.isArray(answer.warnings) ? answer.warnings : [];
          const warnings = [...new Set([...(await reader.warnings()), ...own])];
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

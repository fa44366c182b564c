import { Hono } from "hono";
import type { Env } from "../env.ts";

export const mcpRoutes = new Hono<{ Bindings: Env }>();

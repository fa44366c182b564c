import { Hono } from "hono";
import type { Env } from "../env.ts";

export const roomsRoutes = new Hono<{ Bindings: Env }>();

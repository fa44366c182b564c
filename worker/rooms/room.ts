import { RoomObject } from "../../durable-objects/room-object.ts";
import type { Env } from "../env.ts";
import { roomServices } from "./services.ts";

export { Lobby } from "../../durable-objects/lobby-object.ts";

export class Room extends RoomObject<Env> {
  constructor(ctx: DurableObjectState, env: Env) {
    super(ctx, env, roomServices(env), env.TICKREEL_LAG);
  }
}

import { createServer } from "node:http";
import { Room, Server } from "@colyseus/core";
import { schema, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { loadInNode } from "../../../cli/sandbox/node.ts";
import { loadOwnGame } from "../../../cli/sources/own-game.ts";
import { seededOrigin } from "../../../room/engine/origin.ts";

/*
 * Sumo on Colyseus: the same rules decide the same fields, and Colyseus carries the inputs and the state. It takes
 * the game's folder and the type of its numbers, and sends its parent its address.
 */

const [folder, float] = process.argv.slice(2);
const { build } = await loadOwnGame(folder);
const game = loadInNode(build);
const { tickRate } = build.info.description;

const fields = (type, names) => Object.fromEntries(names.split(" ").map((name) => [name, t[type]()]));
const Wrestler = schema({
  ...fields(float, "x y vx vy steerX steerY facing mass"),
  ...fields("number", "color score dashAt"),
  ...fields("string", "name owner"),
  out: t.boolean(),
});
const Rice = schema(fields(float, "x y"));
const Sumo = schema({
  wrestlers: t.map(Wrestler),
  rice: t.map(Rice),
  ...fields(float, "ring"),
  ...fields("number", "tick round nextStageAt"),
  ...fields("string", "stage banner"),
});
const Keys = schema({ x: t.float64(), y: t.float64(), dash: t.boolean() });

function mirror(map, Type, entities, valuesOf) {
  for (const id of [...map.keys()]) if (!entities.some((entity) => `${entity.id}` === id)) map.delete(id);
  for (const entity of entities) {
    if (!map.has(`${entity.id}`)) map.set(`${entity.id}`, new Type());
    Object.assign(map.get(`${entity.id}`), valuesOf(entity));
  }
}

class SumoRoom extends Room {
  maxClients = 4;
  state = new Sumo();
  inputs = this.defineInput(Keys);
  #simulation = game.create(seededOrigin(1));
  #cues = [];

  onCreate() {
    this.setFixedTimestep(() => this.#step(), tickRate);
    // Set any sooner, this starts a second timer that takes most of the timestep's time.
    this.patchRate = null;
  }

  onJoin({ sessionId }) {
    this.#cues.push({ type: "join", player: sessionId, name: "" });
  }

  #step() {
    const { world } = this.#simulation;
    for (const { sessionId: player } of this.clients) {
      const keys = this.inputs.get(player).next();
      if (keys) this.#cues.push({ type: "input", player, input: { type: "steer", x: keys.x, y: keys.y } });
      if (keys?.dash) this.#cues.push({ type: "input", player, input: { type: "dash" } });
    }
    const tick = world.tick + 1;
    const { log } = this.#simulation.play({
      toTick: tick,
      cues: this.#cues.splice(0).map((cue) => ({ ...cue, tick })),
    });
    for (const { kind, entity, facts } of log)
      if (["dash", "hit", "eat", "ring-out"].includes(kind))
        this.broadcast(kind, { entity, ...JSON.parse(facts) });
    const { round, stage, nextStageAt, ring, banner } = world.globals;
    Object.assign(this.state, { tick, round, stage, nextStageAt, ring, banner });
    mirror(this.state.rice, Rice, world.all("rice"), ({ pos }) => ({ x: pos.x, y: pos.y }));
    mirror(this.state.wrestlers, Wrestler, world.all("wrestler"), (wrestler) => {
      const { pos, vel, steer, facing, mass, color, score, dashAt, name, owner, out } = wrestler;
      const motion = { x: pos.x, y: pos.y, vx: vel.x, vy: vel.y, steerX: steer.x, steerY: steer.y };
      return { ...motion, facing, mass, color, score, dashAt, name, owner, out };
    });
    this.broadcastPatch();
  }
}

const http = createServer();
const server = new Server({
  transport: new WebSocketTransport({ server: http }),
  greet: false,
  gracefullyShutdown: false,
});
server.define("sumo", SumoRoom);
await server.listen(0, "127.0.0.1");
process.send(http.address());
process.on("disconnect", () => process.exit());

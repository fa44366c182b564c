import { ColliderDesc, type RigidBody, RigidBodyDesc, World } from "@dimforge/rapier2d-deterministic";
import type { Vec2 } from "tickreel";
import { BALL_RADIUS, CAR, OUTLINE } from "./pitch.ts";

export const TICK_RATE = 60;

const WALL_HALF_THICKNESS = 1;
const TURN_RATE = 5.5;
/** The share of its sideways speed that a car loses each tick. */
const GRIP = 0.12;
const STILL = { x: 0, y: 0 };

function addWall(physics: World, from: Vec2, to: Vec2): void {
  const angle = Math.atan2(to.y - from.y, to.x - from.x);
  const wall = ColliderDesc.cuboid(Math.hypot(to.x - from.x, to.y - from.y) / 2, WALL_HALF_THICKNESS)
    .setTranslation(
      (from.x + to.x) / 2 + Math.sin(angle) * WALL_HALF_THICKNESS,
      (from.y + to.y) / 2 - Math.cos(angle) * WALL_HALF_THICKNESS,
    )
    .setRotation(angle);
  physics.createCollider(wall.setFriction(0).setRestitution(0.6));
}

/** Rapier keeps its own state, so it is a resource: its snapshot goes into every keyframe. */
export const physics = {
  create(): World {
    const created = new World(STILL);
    created.timestep = 1 / TICK_RATE;
    for (const [index, from] of OUTLINE.entries())
      addWall(created, from, OUTLINE.at(index - OUTLINE.length + 1) ?? from);
    return created;
  },
  save: (saved: World): Uint8Array => saved.takeSnapshot(),
  load: (bytes: Uint8Array): World => World.restoreSnapshot(bytes),
};

/** Gives the body's handle. Entities keep that, since the body itself is a new object after a restore. */
export function addBall(physics: World): number {
  const body = physics.createRigidBody(
    RigidBodyDesc.dynamic().setLinearDamping(0.55).setAngularDamping(1).setCcdEnabled(true),
  );
  physics.createCollider(ColliderDesc.ball(BALL_RADIUS).setDensity(0.15).setRestitution(0.95), body);
  return body.handle;
}

export function addCar(physics: World): number {
  const body = physics.createRigidBody(RigidBodyDesc.dynamic().setLinearDamping(1.7));
  const bumper = 0.35;
  const shape = ColliderDesc.roundCuboid(CAR.halfLength - bumper, CAR.halfWidth - bumper, bumper);
  physics.createCollider(shape.setMass(2).setFriction(0.1).setRestitution(0.4), body);
  return body.handle;
}

export function place(body: RigidBody, position: Vec2, angle: number, velocity = STILL, spin = 0): void {
  body.setTranslation(position, true);
  body.setRotation(angle, true);
  body.setLinvel(velocity, true);
  body.setAngvel(spin, true);
}

/** A car or the ball. A car needs no spin, since `drive` sets it every tick. */
interface Thing {
  id: number;
  def: string;
  body: number;
  pos: Vec2;
  angle: number;
  vel: Vec2;
  spin?: number;
}

/** For a client's own copy of the physics: gives each thing a body, and sets that from the thing's fields. */
export function syncBodies(physics: World, things: Thing[]): void {
  const unclaimed = new Map(physics.bodies.getAll().map((body) => [body.userData, body]));
  for (const thing of things) {
    thing.body = unclaimed.get(thing.id)?.handle ?? (thing.def === "ball" ? addBall : addCar)(physics);
    unclaimed.delete(thing.id);
    const body = physics.getRigidBody(thing.body);
    body.userData = thing.id;
    place(body, thing.pos, thing.angle, thing.vel, thing.spin);
  }
  for (const body of unclaimed.values()) physics.removeRigidBody(body);
}

/** The shortest turn from one angle to another. */
export function turnBetween(from: number, to: number): number {
  return Math.atan2(Math.sin(to - from), Math.cos(to - from));
}

/** Turns a car towards `aim`, and speeds it up as far as it already faces that way. */
export function drive(body: RigidBody, aim: Vec2, acceleration: number): void {
  const angle = body.rotation();
  const throttle = Math.min(1, Math.hypot(aim.x, aim.y));
  const turn = throttle > 0 ? turnBetween(angle, Math.atan2(aim.y, aim.x)) : 0;
  body.setAngvel(Math.max(-TURN_RATE, Math.min(TURN_RATE, turn * 12)), true);

  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const { x, y } = body.linvel();
  const push = (throttle * acceleration * Math.max(0.2, Math.cos(turn))) / TICK_RATE;
  const skid = (y * cos - x * sin) * GRIP;
  body.setLinvel({ x: x + cos * push + sin * skid, y: y + sin * push - cos * skid }, true);
}

export function touches(a: RigidBody, b: RigidBody): boolean {
  return a.collider(0).contactCollider(b.collider(0), 0.1) !== null;
}

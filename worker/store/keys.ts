import { randomName } from "../../room/names.ts";

/*
 * builds/<hash>/<file>
 * sessions/<id>/<generation>/pieces/<epoch>/<random>             a batch: segments and track segments, each a gzip member
 * sessions/<id>/<generation>/pieces/<epoch>/stitched-<random>    all their members end to end, with an `.index` beside it
 * sessions/<id>/<generation>/tables/<random>.parquet
 *
 * A key is never given other bytes.
 */

/** A session, told apart from earlier ones of its id. */
interface SessionName {
  id: string;
  generation: number;
}

/** A build is stored in each form that it is served in: as it was sent, as a recording's line, and as players get it. */
export type BuildFile = "whole" | "line" | "view";

export function buildKey(hash: string, file: BuildFile): string {
  return `builds/${hash}/${file}`;
}

export function sessionPrefix({ id, generation }: SessionName): string {
  return `sessions/${id}/${generation}/`;
}

export function piecesPrefix(session: SessionName): string {
  return `${sessionPrefix(session)}pieces/`;
}

export function pieceKey(session: SessionName & { epoch: number }, name: string): string {
  return `${piecesPrefix(session)}${session.epoch}/${name}`;
}

export function newStitchedKey(session: SessionName & { epoch: number }): string {
  return pieceKey(session, `stitched-${randomName()}`);
}

export function isStitchedKey(key: string): boolean {
  return /\/stitched-\w+$/.test(key);
}

export function indexKey(stitchedKey: string): string {
  return `${stitchedKey}.index`;
}

/** The epoch in which a key under `piecesPrefix` was written. */
export function epochOf(key: string): number {
  return Number(key.split("/").at(-2));
}

export function newTableKey(session: SessionName): string {
  return `${sessionPrefix(session)}tables/${randomName()}.parquet`;
}

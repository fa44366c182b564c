import { randomName } from "../../room/names.ts";

/*
 * builds/<hash>/<file>
 * sessions/<id>/<life>/pieces/<epoch>/<hash>                 a segment or a track segment, as one gzip member
 * sessions/<id>/<life>/pieces/<epoch>/stitched-<random>      those members end to end, with an `.index` beside it
 * sessions/<id>/<life>/tables/<random>.parquet
 *
 * A key is never given other bytes.
 */

interface Life {
  id: string;
  life: number;
}

/** A build is stored in each form that it is served in: as it was sent, as a recording's line, and as players get it. */
export type BuildFile = "whole" | "line" | "view";

export function buildKey(hash: string, file: BuildFile): string {
  return `builds/${hash}/${file}`;
}

export function sessionPrefix({ id, life }: Life): string {
  return `sessions/${id}/${life}/`;
}

export function piecesPrefix(session: Life): string {
  return `${sessionPrefix(session)}pieces/`;
}

export function pieceKey(session: Life & { epoch: number }, hash: string): string {
  return `${piecesPrefix(session)}${session.epoch}/${hash}`;
}

export function newStitchedKey(session: Life & { epoch: number }): string {
  return pieceKey(session, `stitched-${randomName()}`);
}

export function indexKey(stitchedKey: string): string {
  return `${stitchedKey}.index`;
}

/** The epoch in which a key under `piecesPrefix` was written. */
export function epochOf(key: string): number {
  return Number(key.split("/").at(-2));
}

export function newTableKey(session: Life): string {
  return `${sessionPrefix(session)}tables/${randomName()}.parquet`;
}

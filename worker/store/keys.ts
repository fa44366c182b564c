import { randomName } from "../../room/names.ts";

/*
 * builds/<hash>/outline-<random>                                 a build without its assets and wasm
 * packs/<hash>/<random>                                          assets, wasm and sources, which builds share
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

export function buildPrefix(hash: string): string {
  return `builds/${hash}/`;
}

export function newOutlineKey(hash: string): string {
  return `${buildPrefix(hash)}outline-${randomName()}`;
}

/** Version 0.1.0 stored a build `whole`, which reads as an outline that refers to nothing. */
export function isOutlineKey(key: string): boolean {
  return /\/(outline-\w+|whole)$/.test(key);
}

export function newPackKey(hash: string): string {
  return `packs/${hash}/${randomName()}`;
}

/** The hash of the bytes under a pack's key. */
export function packHashOf(key: string): string | undefined {
  return key.split("/")[1];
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

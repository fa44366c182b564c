// biome-ignore-all lint/suspicious/noAssignInExpressions: games write such code.
import { isDeepStrictEqual } from "node:util";
import equal from "fast-deep-equal";
import { vec2, vec3 } from "gl-matrix";
import { produce } from "immer";
import _ from "lodash";
import * as R from "ramda";
import { Vector2 } from "three";
import { expect, test } from "vitest";
import { clone } from "../../../../room/engine/pinned/clone.ts";
import { onFields, onPlainObjects } from "./stages.ts";

const START = {
  data: { bag: { gold: 1, gems: [1, 2] }, at: [1, 2, 3] },
  more: [{ hp: 3 }, { hp: 0 }, { hp: 2 }, { hp: 0 }],
  pos: { x: 3, y: 4 },
};

const USES = {
  "comparing with plain data"(a, b) {
    const pairs = [
      [a.pos, START.pos],
      [a.data, START.data],
      [a.more, b.more],
      [a, { ...a }],
      [a.pos, a.vel],
      [a.data, a.more],
    ];
    return pairs.map((pair) => [_.isEqual, R.equals, equal, isDeepStrictEqual].map((same) => same(...pair)));
  },
  cloning(a) {
    return [_.cloneDeep, R.clone, clone].map((copy) => {
      const { pos, data } = copy(a);
      pos.x += 1;
      data.bag.gems.push(3);
      return [pos, data, [a, a.pos, a.data].map(_.isPlainObject)];
    });
  },
  "lodash's changes in place"(a) {
    const [first, , third] = a.more;
    const dead = _.remove(a.more, { hp: 0 });
    _.pull(a.more, first);
    third.hp += dead.length;
    _.merge(a, { data: { bag: { gems: [7], keys: { red: [1] } } }, pos: { x: 9 } });
    _.set(a.data, "quests[0].steps[0]", "begin");
    _.update(a, "data.quests[0].count", (count = 0) => count + 1);
    _.defaultsDeep(a.data, { bag: { gold: 5, rope: 1 } });
    _.unset(a.data, "at");
  },
  "lodash's new lists"(a, b) {
    const [strongest] = a.more;
    [a.more, b.more] = _.partition(_.sortBy(a.more, "hp"), "hp");
    strongest.hp = 10;
    a.data = _.mapValues(_.groupBy(a.more, "hp"), "length");
    b.more = _.without(b.more, b.more[0]);
  },
  "ramda's updates"(a) {
    a.data = R.assocPath(["bag", "gold"], 5, a.data);
    a.more = R.pipe(R.reject(R.propEq(0, "hp")), R.map(R.evolve({ hp: R.dec })), R.append({ hp: 9 }))(a.more);
    a.pos = R.mergeDeepRight(a.pos, { y: 0 });
    a.data.bag.gems.push(3);
  },
  "immer's drafts, which it freezes"(a) {
    for (const gem of [3, 4]) {
      a.data = produce(a.data, (draft) => void draft.bag.gems.push(gem));
      a.more = produce(a.more, (draft) => void draft.sort((p, q) => p.hp - q.hp).shift());
      a.pos = produce(a.pos, (draft) => void draft.x++);
    }
    const next = produce(a, (draft) => void draft.vel.x++);
    return [next.vel, a.vel];
  },
  "gl-matrix on arrays"({ data }) {
    vec3.scaleAndAdd(data.at, data.at, [1, 1, 1], 2);
    data.aim = [];
    vec2.normalize(data.aim, data.bag.gems);
    vec2.negate((data.back = []), data.aim);
  },
  "three's vectors"(a, b) {
    const scratch = new Vector2();
    for (const [index, thing] of [a, b].entries())
      thing.vel = scratch
        .copy(thing.pos)
        .multiplyScalar(index + 1)
        .clone();
    Vector2.prototype.add.call(a.pos, b.vel);
    b.pos = scratch;
    scratch.normalize().toArray(a.data.at);
    return scratch.distanceTo(a.pos);
  },
};

test.each(Object.entries(USES))("libraries treat fields as plain data: %s", (_name, use) => {
  const { state, ...outcome } = onFields(use, START);
  const { state: expected, ...plainOutcome } = onPlainObjects(use, START);
  expect(outcome).toEqual(plainOutcome);
  expect(JSON.stringify(state)).toBe(JSON.stringify(expected));
});

test("a field that immer froze can still be changed in place", () => {
  const { state, fault } = onFields((a) => {
    a.data = produce(a.data, (draft) => void draft.bag.gold++);
    a.data.at.pop();
    a.data.bag.gold++;
  }, START);
  expect([fault, state.things[0].data]).toEqual([undefined, { bag: { gold: 3, gems: [1, 2] }, at: [1, 2] }]);
});

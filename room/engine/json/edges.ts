import { MAX_JSON_DEPTH } from "../../limits.ts";
import { tooDeep } from "../values.ts";
import { forgetNode } from "./measures.ts";
import { copyNode, Edge, type Item, type JsonNode } from "./node.ts";

/* Counts the places in the world that hold each node. */

/** Counts an item that has entered the world. Edges to nodes that were there already are added to `links`. */
export function retain(item: Item, links?: Edge[]): void {
  if (!(item instanceof Edge)) return;
  const { node } = item;
  if (node.edges.push(item) > 1) {
    links?.push(item);
    return;
  }
  node.slot = item.parent.slot;
  for (const child of node.values()) retain(child, links);
}

/** Stops counting an item that has left the world. A node that loses its own place moves to one of its links. */
export function release(item: Item): void {
  if (!(item instanceof Edge)) return;
  const { node } = item;
  const { edges } = node;
  const index = edges.indexOf(item);
  edges.splice(index, 1);
  if (edges.length === 0) {
    forgetNode(node);
    for (const child of node.values()) release(child);
  } else if (index === 0 && edges.length > 1) {
    // In `list = list.filter(…)`, the items stay in their field rather than go to an earlier link.
    const top = topOf(item.parent);
    const near = edges.findIndex(
      ({ parent }) => parent.slot === node.slot && (!top.root || topOf(parent) === top),
    );
    if (near > 0) edges.unshift(...edges.splice(near, 1));
  }
}

/** The array that holds the field's value or, outside the world, the node itself. */
export function topOf(node: JsonNode): JsonNode {
  let top = node;
  while (top.edges[0]) top = top.edges[0].parent;
  return top;
}

/** Whether an edge is a node's second place in the world. */
export function isLink(edge: Edge): boolean {
  const { edges } = edge.node;
  return edges.length > 1 && edges.indexOf(edge) > 0;
}

function contains(node: JsonNode, target: JsonNode): boolean {
  if (node === target) return true;
  if (!node.inWorld) return node.values().some((item) => item instanceof Edge && contains(item.node, target));
  for (let edge = target.edges[0]; edge; edge = edge.parent.edges[0]) if (edge.parent === node) return true;
  return false;
}

function fitsAt(node: JsonNode, depth: number): boolean {
  if (node.inWorld && node.depth >= depth) return true;
  return (
    depth <= MAX_JSON_DEPTH &&
    node.values().every((item) => !(item instanceof Edge) || fitsAt(item.node, depth + 1))
  );
}

/**
 * An edge from `parent` to a node that exists already, or to a copy of it if it would contain itself.
 * `parent` is `target`, the node being written, or is about to be stored in it. `depth` is the node's new depth.
 */
export function edgeTo(node: JsonNode, parent: JsonNode, target = parent, depth = parent.depth + 1): Edge {
  if (!fitsAt(node, depth)) throw tooDeep(target.slot.label);
  return new Edge(parent, contains(node, target) ? copyNode(node) : node);
}

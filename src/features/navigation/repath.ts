import { optional } from "../../core/query/terms.ts";
import { DisabledTag } from "../../core/schema/core-components.ts";
import type { Entity } from "../../core/schema/entity.ts";
import type { Vec3 } from "../../core/schema/types.ts";
import type { World } from "../../core/world/world.ts";
import { isFinitePoint } from "../../interop/points.ts";
import { LocalTransform } from "../transform/components.ts";
import { worldTransformOf } from "../transform/transform.ts";
import { NavPath, NavRequest } from "./components.ts";
import { type NavQuery, projectTarget } from "./nav-resolver.ts";
import { NavAgent, NavPathFound, getDistance, pathStatus, replacePath } from "./navigation.ts";

/** Points within this distance count as equal. */
const EPSILON = 0.01;

/**
 * Recomputes the agents' paths after a map change. A queued agent follows its old path, and its request is not pending.
 */
export class RepathQueue {
  /** In order of insertion, so a map that changes in every frame starves no agent. */
  private readonly entities = new Set<Entity>();

  get isEmpty(): boolean {
    return this.entities.size === 0;
  }

  clear(): void {
    this.entities.clear();
  }

  enqueueAgents(world: World): void {
    for (const entity of world.query(NavAgent, NavRequest, LocalTransform, optional(DisabledTag)).entities())
      if (!this.entities.has(entity) && needsRepath(world, entity)) this.entities.add(entity);
  }

  /** Runs up to `budget` searches, until `isTimedOut`. Returns the number of searches. */
  processBudget(world: World, query: NavQuery, budget: number, isTimedOut: () => boolean): number {
    let searchCount = 0;
    let remainingCount = this.entities.size;
    for (const entity of this.entities) {
      if (searchCount >= budget || remainingCount-- === 0) break;
      this.entities.delete(entity);
      if (!needsRepath(world, entity)) continue;
      if (!repathAgent(world, query, entity)) this.entities.add(entity);
      searchCount++;
      if (isTimedOut()) break;
    }
    return searchCount;
  }
}

function needsRepath(world: World, entity: Entity): boolean {
  const agent = world.tryGet(entity, NavAgent);
  if (!agent || agent.hasCustomPath || (agent.state !== "walking" && agent.state !== "blocked")) return false;
  if (!world.has(entity, NavRequest) || !world.has(entity, LocalTransform)) return false;
  const status = pathStatus(world, entity);
  return status === "complete" || status === "partial";
}

/** Returns false if the agent must be tried again later. */
function repathAgent(world: World, query: NavQuery, entity: Entity): boolean {
  const { state, corner, heightOffset } = world.get(entity, NavAgent);
  const { target, requestId } = world.get(entity, NavRequest);
  const from = worldTransformOf(world, entity).pos;
  if (corner > 0) from.y -= heightOffset;
  if (!isFinitePoint(from) || !isFinitePoint(target)) return true;
  const points: Vec3[] = [];
  if (!query.tryGetPath(from, target, points)) {
    if (state === "blocked") return true;
    // The old path may cross a removed region, so the agent stops until the request is resolved.
    replacePath(world, entity, []);
    world.set(entity, NavRequest, { pending: true });
    return true;
  }
  projectTarget(world, query, entity, from);
  const oldPoints = Array.from(world.buffer(entity, NavPath), ({ point }) => point);
  if (state === "blocked") {
    if (getDistance(points.at(-1)!, oldPoints.at(-1)!) <= EPSILON) return true;
  } else {
    if (isSamePath(points.slice(1), oldPoints.slice(Math.max(corner - 1, 1)))) return true;
    // A search from the middle of a link starts at the nearest polygon, which may be behind the agent.
    const isOffMesh = corner >= 2 && corner <= oldPoints.length && getDistance(points[0], from) > EPSILON;
    if (isOffMesh && query.isLinkSegment?.(oldPoints[corner - 2], oldPoints[corner - 1])) return false;
  }
  replacePath(world, entity, points);
  world.send(NavPathFound, { entity, requestId, arrives: pathStatus(world, entity) === "complete" });
  return true;
}

function isSamePath(a: readonly Vec3[], b: readonly Vec3[]): boolean {
  return a.length === b.length && a.every((point, index) => getDistance(point, b[index]) <= EPSILON);
}

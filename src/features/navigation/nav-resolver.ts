import type { Entity } from "../../core/schema/entity.ts";
import type { Vec2, Vec3 } from "../../core/schema/types.ts";
import type { World } from "../../core/world/world.ts";
import { createTypeError } from "../../interop/arguments.ts";
import { isFinitePoint, validatePoint } from "../../interop/points.ts";
import { LocalTransform } from "../transform/components.ts";
import { worldTransformOf } from "../transform/transform.ts";
import { NavRequest } from "./components.ts";
import { NavPathFound, pathStatus, replacePath } from "./navigation.ts";

/** The default number of path requests that are resolved in one physics frame. */
export const PATHS_PER_FRAME = 64;

/** A pathfinding algorithm. Assign one to `bridges.nav.query`, or pass it to `processBudget`. */
export interface NavQuery {
  /** Pushes the path's points onto `outPoints`, which is empty, and returns whether there is a path. */
  tryGetPath(from: Readonly<Vec3>, to: Readonly<Vec3>, outPoints: Vec3[]): boolean;
  /** Whether the search uses only x and y. Its paths then have the z of `from`. */
  readonly isPlanar?: boolean;
  /** Whether the segment between two consecutive points of a path is a link, which leaves the mesh. */
  isLinkSegment?(from: Readonly<Vec3>, to: Readonly<Vec3>): boolean;
}

/** Returns a straight line from `from` to `to`. It requires no engine, and never fails. */
export class StraightLineQuery implements NavQuery {
  tryGetPath(from: Readonly<Vec3>, to: Readonly<Vec3>, outPoints: Vec3[]): boolean {
    outPoints.push({ x: from.x, y: from.y, z: from.z }, { x: to.x, y: to.y, z: to.z });
    return true;
  }
}

/**
 * Requests a path from the entity's position. A 2D `target` uses the entity's z. Returns the request's id, which is the
 * entity's previous id plus 1.
 */
export function requestPath(world: World, entity: Entity, target: Vec2 | Vec3): number {
  const requestId = ((world.tryGet(entity, NavRequest)?.requestId ?? 0) + 1) | 0;
  const point = validatePoint(target, '"target"');
  if ((target as Vec3).z === undefined && world.has(entity, LocalTransform))
    point.z = worldTransformOf(world, entity).pos.z;
  world.set(entity, NavRequest, { target: point, requestId, pending: true });
  return requestId;
}

/** Moves the request's target into the plane of a 2D path, so that z does not count as distance from it. */
export function projectTarget(world: World, query: NavQuery, entity: Entity, from: Readonly<Vec3>): void {
  if (query.isPlanar) world.ref(entity, NavRequest).target.z = from.z;
}

const neverTimesOut = (): boolean => false;

/** Resolves pending requests. Each call resumes where the previous one stopped, so that no request is starved. */
export class NavResolver {
  private readonly points: Vec3[] = [];
  /** The cursor: the position in the iteration of the next request to try. */
  private nextChunkIndex = 0;
  private nextRow = 0;
  /** The entities whose pending request has been skipped once. */
  private readonly deferredEntities = new Set<Entity>();

  reset(): void {
    this.nextChunkIndex = this.nextRow = 0;
    this.deferredEntities.clear();
  }

  /**
   * Tries each pending request at most once, until `budget` are resolved or `isTimedOut`. Returns the number resolved.
   * With `defersNew`, the first call that finds a request skips it.
   */
  resolvePending(
    world: World,
    query: NavQuery,
    budget: number,
    isTimedOut: () => boolean = neverTimesOut,
    defersNew = false,
  ): number {
    if (!(budget >= 1) || !hasPendingRequests(world)) return 0;
    if (typeof query.tryGetPath !== "function")
      throw createTypeError("The nav query", query, "an object with tryGetPath");
    const { nextChunkIndex: firstChunk, nextRow: firstRow } = this;
    // Drops the entries of destroyed entities.
    if (this.deferredEntities.size > 2 * world.query(NavRequest).count()) this.deferredEntities.clear();
    let resolvedCount = 0;
    for (const hasWrapped of [false, true]) {
      for (let chunk = hasWrapped ? 0 : firstChunk; !hasWrapped || chunk <= firstChunk; chunk++) {
        const requests = findPendingRequests(world, chunk);
        if (!requests) break;
        chunk = requests.chunk;
        for (const [row, entity] of requests.rows) {
          const isBeforeCursor = chunk < firstChunk || (chunk === firstChunk && row < firstRow);
          if (isBeforeCursor !== hasWrapped) continue;
          this.nextChunkIndex = chunk;
          this.nextRow = row + 1;
          if (defersNew && !this.deferredEntities.has(entity)) {
            this.deferredEntities.add(entity);
          } else if (this.resolveRequest(world, query, entity)) {
            this.deferredEntities.delete(entity);
            resolvedCount++;
          }
          if (resolvedCount + 1 > budget || isTimedOut()) return resolvedCount;
        }
      }
    }
    return resolvedCount;
  }

  /** No iteration is in progress here, so `query` and observers may make structural changes. */
  private resolveRequest(world: World, query: NavQuery, entity: Entity): boolean {
    const { points } = this;
    const request = world.tryGet(entity, NavRequest);
    if (!request?.pending) return false;
    const from = world.has(entity, LocalTransform) ? worldTransformOf(world, entity).pos : { x: 0, y: 0, z: 0 };
    points.length = 0;
    if (!isFinitePoint(from) || !isFinitePoint(request.target)) return false;
    if (!query.tryGetPath(from, request.target, points) || !world.has(entity, NavRequest)) return false;
    world.ref(entity, NavRequest).pending = false;
    projectTarget(world, query, entity, from);
    replacePath(world, entity, points);
    const arrives = pathStatus(world, entity) === "complete";
    world.send(NavPathFound, { entity, requestId: request.requestId, arrives });
    return true;
  }
}

/** Returns the pending requests of the first chunk that has any, starting at `firstChunkIndex`. */
function findPendingRequests(
  world: World,
  firstChunkIndex: number,
): { chunk: number; rows: [number, Entity][] } | undefined {
  for (const chunk of world.query(NavRequest).chunks()) {
    if (chunk.index < firstChunkIndex) continue;
    const { pending } = chunk.read(NavRequest);
    const rows: [number, Entity][] = [];
    for (let row = -1; (row = pending.indexOf(1, row + 1)) >= 0;) {
      if (chunk.includes(row)) rows.push([row, chunk.entities[row]]);
    }
    if (rows.length > 0) return { chunk: chunk.index, rows };
  }
  return undefined;
}

export function hasPendingRequests(world: World): boolean {
  const requests = world.query(NavRequest);
  if (requests.isEmpty()) return false;
  for (const chunk of requests.chunks()) if (chunk.read(NavRequest).pending.includes(1)) return true;
  return false;
}

export function countPendingRequests(world: World): number {
  let count = 0;
  world.query(NavRequest).forEach((request) => void (count += Number(request.pending)));
  return count;
}

const resolver = new NavResolver();

/**
 * Resolves up to `budget` pending requests, starting with the first, and returns the number resolved. A failed search
 * does not count against `budget`.
 */
export function processBudget(world: World | null, query: NavQuery | null, budget: number): number {
  if (!world || !query) return 0;
  resolver.reset();
  return resolver.resolvePending(world, query, budget);
}

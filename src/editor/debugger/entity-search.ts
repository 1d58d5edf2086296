// Returns one page of the entities that match a search. It allocates nothing per entity, and visits no entity unless
// the search compares a value, so paging through a million is as fast as through a hundred.
import { Name } from "../../core/schema/core-components.ts";
import { type Entity, NULL_ENTITY, entityIndex, entityVersion } from "../../core/schema/entity.ts";
import type { Archetype } from "../../core/storage/archetype.ts";
import { getEntityAt, getLaneView, getRowCount } from "../../core/storage/chunk-access.ts";
import type { World } from "../../core/world/world.ts";
import { describeArchetype } from "./overview.ts";
import { type LaneTest, parseTerm, splitWords } from "./search-terms.ts";
import type { TableRow } from "./table.ts";

export const PAGE_SIZE = 100;

export interface SearchResult {
  total: number;
  readonly entities: Entity[];
}

const HANDLE_PATTERN = /^(\d+)(?:v(\d+))?$/;
const MAX_NAME_LENGTH = 200;

/** Returns one page of matches, starting at match index `first`, in storage order. */
export function searchEntities(world: World, search: string, first: number): SearchResult {
  const store = world.state;
  store.jobs?.completeAll();
  const words = splitWords(search);
  const terms = words.filter((word) => !HANDLE_PATTERN.test(word)).map((word) => parseTerm(store, word));
  const handles = words.filter((word) => HANDLE_PATTERN.test(word)).map((word) => parseEntity(world, word));
  const handleArchetypes = handles
    .filter((entity) => entity !== NULL_ENTITY)
    .map((entity) => world.archetypeOf(entity));
  const result: SearchResult = { total: 0, entities: [] };
  for (const archetype of handles.length === 0 ? store.archetypes.list : new Set(handleArchetypes)) {
    const termResults = archetype.count > 0 ? terms.map((term) => term(archetype)) : [false];
    if (termResults.includes(false)) continue;
    const tests = termResults.filter((termResult) => typeof termResult !== "boolean");
    if (tests.length + handles.length === 0) collectAllRows(archetype, first, result);
    else collectMatchingRows(archetype, tests, handles, first, result);
  }
  return result;
}

/**
 * "12" selects the current entity with that index, and "12v3" only that version. Returns NULL_ENTITY if there is none.
 */
function parseEntity({ state: { entities } }: World, word: string): Entity {
  const [index, version] = HANDLE_PATTERN.exec(word)!.slice(1).map(Number);
  if (index >= entities.slotCount || entities.getLocation(index) <= 0) return NULL_ENTITY;
  const entity = entities.getHandle(index);
  return Number.isNaN(version) || version === entityVersion(entity) ? entity : NULL_ENTITY;
}

function collectAllRows({ count, addresses, rowsPerChunk }: Archetype, first: number, result: SearchResult): void {
  for (let row = Math.max(0, first - result.total); row < count && result.entities.length < PAGE_SIZE; row++) {
    result.entities.push(getEntityAt(addresses[Math.floor(row / rowsPerChunk)], row % rowsPerChunk));
  }
  result.total += count;
}

function collectMatchingRows(
  archetype: Archetype,
  tests: LaneTest[],
  handles: Entity[],
  first: number,
  result: SearchResult,
): void {
  const { addresses, rowsPerChunk } = archetype;
  const allRows = Uint16Array.from({ length: rowsPerChunk }, (_, row) => row);
  const matchingRows = new Uint16Array(rowsPerChunk);
  for (const chunk of addresses) {
    let count = getRowCount(chunk);
    matchingRows.set(allRows);
    if (handles.length > 0)
      count = filterRows(matchingRows, count, allRows, (row) => handles.includes(getEntityAt(chunk, row)));
    for (const { type, lane, passes } of tests)
      count = filterRows(matchingRows, count, getLaneView(chunk, type, lane), passes);
    for (let index = Math.max(0, first - result.total); index < count && result.entities.length < PAGE_SIZE; index++) {
      result.entities.push(getEntityAt(chunk, matchingRows[index]));
    }
    result.total += count;
  }
}

/** Filters the first `count` elements of `rows` in place by their `lane` values, and returns the new count. */
function filterRows(rows: Uint16Array, count: number, lane: ArrayLike<number>, passes: LaneTest["passes"]): number {
  let matchCount = 0;
  for (let index = 0; index < count; index++) if (passes(lane[rows[index]])) rows[matchCount++] = rows[index];
  return matchCount;
}

export function formatHandle(entity: Entity): string {
  return `${entityIndex(entity)}v${entityVersion(entity)}`;
}

export function getDisplayName(world: World, entity: Entity): string {
  return world.tryGet(entity, Name)?.value.slice(0, MAX_NAME_LENGTH).replace(/\s+/g, " ") ?? "";
}

/** Each row's key is the numeric handle of its entity. */
export function createEntityRows(world: World, entities: readonly Entity[]): TableRow[] {
  const descriptions = new Map<Archetype, string>();
  return entities.map((entity) => {
    const archetype = world.archetypeOf(entity);
    if (!descriptions.has(archetype)) descriptions.set(archetype, describeArchetype(archetype));
    const cells = [formatHandle(entity), getDisplayName(world, entity), descriptions.get(archetype)!];
    return { key: String(entity), icon: "entity", cells };
  });
}

// The debugger's Archetypes and Overview pages.
import type { Archetype } from "../../core/storage/archetype.ts";
import { arenaUsage } from "../../core/storage/arena.ts";
import { SLOT_BYTES } from "../../core/storage/entity-table.ts";
import type { World } from "../../core/world/world.ts";
import { type FigureSource, debugSections } from "../../runtime/debug-sections.ts";
import { getTitle } from "../inspector/catalog.ts";
import { type TableRow, formatBytes, formatNumber } from "./table.ts";

const MAX_ARCHETYPES = 200;
const MAX_VALUE_LENGTH = 40;

const getArchetypeBytes = ({ addresses, layout }: Archetype): number => addresses.length * layout.chunkBytes;

function sumOverArchetypes(world: World, getValue: (archetype: Archetype) => number): number {
  return world.state.archetypes.list.reduce((total, archetype) => total + getValue(archetype), 0);
}

/** Returns the size of the chunks and the entity table of `world`. */
export function getWorldBytes(world: World): number {
  return sumOverArchetypes(world, getArchetypeBytes) + world.state.entities.capacity * SLOT_BYTES;
}

export const countChunks = (world: World): number => sumOverArchetypes(world, ({ addresses }) => addresses.length);
export const countArchetypes = (world: World): number => sumOverArchetypes(world, ({ count }) => Number(count > 0));

export function describeArchetype(archetype: Archetype): string {
  const names = archetype.types.map((type) => {
    const shared = archetype.findSharedValue(type);
    const values = shared && JSON.stringify(Object.values(shared.values)).slice(1, -1).slice(0, MAX_VALUE_LENGTH);
    return getTitle(type.name) + (values ? `(${values})` : "");
  });
  return names.join(", ") || "(no components)";
}

/** Sorted by descending entity count. Each row's key is the search that lists the archetype's entities. */
export function createArchetypeRows(world: World): TableRow[] {
  const nonEmpty = world.archetypes().filter(({ count }) => count > 0);
  nonEmpty.sort((a, b) => b.count - a.count);
  const rows = nonEmpty.slice(0, MAX_ARCHETYPES).map((archetype): TableRow => {
    const { count, addresses, rowsPerChunk, rowSize, id } = archetype;
    const occupancy = count / (addresses.length * rowsPerChunk);
    const counts = [count, addresses.length].map(formatNumber);
    const sizes = [rowSize, getArchetypeBytes(archetype)].map(formatBytes);
    const cells = [describeArchetype(archetype), ...counts, ...sizes, `${Math.round(occupancy * 100)}%`];
    return { key: `archetype:${id}`, icon: "archetype", cells, bar: occupancy };
  });
  const omittedCount = nonEmpty.length - rows.length;
  return omittedCount > 0
    ? [...rows, { key: "", dim: true, cells: [`and ${formatNumber(omittedCount)} smaller ones`] }]
    : rows;
}

const BUILTIN_SECTIONS: Record<string, FigureSource> = {
  World: (world) => ({
    Entities: world.count(),
    Archetypes: countArchetypes(world),
    Chunks: countChunks(world),
    "Memory of chunks and the entity table": formatBytes(getWorldBytes(world)),
    "Memory of all worlds": formatBytes(arenaUsage().usedBytes),
  }),
  Time: (world) => ({
    Tick: world.tick,
    "Frames that fell behind": world.spillCount,
    "Events that a reader missed": world.droppedEvents,
    "Commands for dead entities": world.skippedCommands,
  }),
};

export function createOverviewRows(world: World): TableRow[] {
  return [...Object.entries(BUILTIN_SECTIONS), ...debugSections].flatMap(([title, getMetrics]) => {
    let metrics: ReturnType<FigureSource>;
    try {
      metrics = getMetrics(world);
    } catch (error) {
      metrics = { Error: String(error) };
    }
    if (!metrics) return [];
    const rows = Object.entries(metrics).map(([label, value]) => ({
      key: `${title}/${label}`,
      depth: 1,
      cells: [label, typeof value === "number" ? formatNumber(value) : String(value)],
    }));
    return [{ key: title, cells: [title] }, ...rows];
  });
}

import type { World } from "../core/world/world.ts";

/** Returns a debug section's metrics, keyed by label, or undefined to hide the section. */
export type FigureSource = (world: World) => Record<string, number | string> | undefined;

export const debugSections = new Map<string, FigureSource>();

/**
 * Adds a section to the Overview page of the editor's debugger, replacing any section with the same `title`.
 * `getMetrics` is called a few times per second, and only while that page is visible. Returns a function that removes
 * the section.
 */
export function addDebugSection(title: string, getMetrics: FigureSource): () => void {
  debugSections.set(title, getMetrics);
  return () => void (debugSections.get(title) === getMetrics && debugSections.delete(title));
}

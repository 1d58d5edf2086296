import type { Shape } from "../../core/schema/shape.ts";
import type { Cell, Members } from "./values.ts";

/**
 * The members of a component or a field. Each cell is created on first use, so the cost is independent of an array's
 * length.
 */
export class LazyCells implements Members {
  private readonly shapes: ReadonlyMap<string, Shape>;
  private readonly createCell: (shape: Shape) => Cell;
  private readonly cells = new Map<string, Cell>();

  constructor(shapes: ReadonlyMap<string, Shape>, createCell: (shape: Shape) => Cell) {
    this.shapes = shapes;
    this.createCell = createCell;
  }

  get size(): number {
    return this.shapes.size;
  }

  has(name: string): boolean {
    return this.shapes.has(name);
  }

  get(name: string): Cell | undefined {
    const shape = this.shapes.get(name);
    if (shape && !this.cells.has(name)) this.cells.set(name, this.createCell(shape));
    return this.cells.get(name);
  }

  keys(): Iterable<string> {
    return this.shapes.keys();
  }

  values(): Iterable<Cell> {
    return Array.from(this.keys(), (name) => this.get(name)!);
  }

  *[Symbol.iterator](): Iterator<[string, Cell]> {
    for (const name of this.keys()) yield [name, this.get(name)!];
  }
}

import { EcsError } from "../errors.ts";
import { type ComponentType, getComponentType } from "../schema/component-type.ts";
import { INDEX_MASK } from "../schema/entity.ts";
import { SCALAR_SHIFT } from "../schema/scalars.ts";
import { mapShape } from "../schema/shape.ts";
import type { AnyComponent, AttachableKind, Definition, Frozen, Vec3 } from "../schema/types.ts";
import type { Archetype } from "./archetype.ts";
import { heap } from "./arena.ts";
import { testBit } from "./bits.ts";
import { BOUNDS_OFFSET, ENTITY_LANE_OFFSET, RESTORED_OFFSET, STRUCTURAL_VERSION_OFFSET } from "./chunk-header.ts";
import type { Column } from "./layout.ts";

/** A lane: the typed array of the field's scalar. Booleans are 0 or 1, and an enum is the index of its name. */
export type LaneArray =
  | Float32Array
  | Float64Array
  | Int32Array
  | Uint32Array
  | Int16Array
  | Uint16Array
  | Int8Array
  | Uint8Array;

export type Lanes<V, A = LaneArray> = V extends object ? { readonly [N in keyof V]: Lanes<V[N], A> } : A;
export type ReadonlyLane = Readonly<LaneArray>;

type ColumnOf<V, K, A> = K extends "object" ? readonly V[] : K extends "shared" ? Frozen<V> : Lanes<V, A>;

export type WritableColumn<V, K> = ColumnOf<V, K, LaneArray>;

/** An axis-aligned bounding box. */
export interface Bounds {
  readonly min: Vec3;
  readonly max: Vec3;
}

export function clearBounds(address: number): void {
  const offset = (address + BOUNDS_OFFSET) >> 2;
  for (let axis = 0; axis < 3; axis++) {
    heap.f32[offset + axis] = Infinity;
    heap.f32[offset + 3 + axis] = -Infinity;
  }
}

/** The maximum of the column's change version and the chunk's structural version. */
export function getChangeVersion(address: number, column: Column): number {
  return Math.max(
    heap.f64[(address + column.versionOffset) >> 3],
    heap.f64[(address + STRUCTURAL_VERSION_OFFSET) >> 3],
  );
}

/** Like `getChangeVersion`, but ignores the version assigned by a snapshot restore. */
export function getSimulatedVersion(address: number, { versionOffset }: Column): number {
  const columnVersion = versionOffset === STRUCTURAL_VERSION_OFFSET ? 0 : heap.f64[(address + versionOffset) >> 3];
  return Math.max(columnVersion, getSimulatedStructuralVersion(address));
}

/** Marks a restored chunk as changed. `getSimulatedVersion` is unaffected. */
export function markRestored(address: number, version: number): void {
  const restoredOffset = (address + RESTORED_OFFSET) >> 3;
  heap.f64[restoredOffset + 1] = getSimulatedStructuralVersion(address);
  heap.f64[restoredOffset] = heap.f64[(address + STRUCTURAL_VERSION_OFFSET) >> 3] = version;
}

function getSimulatedStructuralVersion(address: number): number {
  const restoredOffset = (address + RESTORED_OFFSET) >> 3;
  const structuralVersion = heap.f64[(address + STRUCTURAL_VERSION_OFFSET) >> 3];
  return structuralVersion === heap.f64[restoredOffset] ? heap.f64[restoredOffset + 1] : structuralVersion;
}

/**
 * One chunk of an archetype. Its arrays are zero-copy views of the live rows, valid until the next structural change.
 */
export class Chunk {
  readonly archetype: Archetype;
  /** The chunk's index in its archetype. */
  readonly position: number;

  private readonly views = new Map<ComponentType | undefined, unknown>();
  private cachedAddress = 0;
  private cachedCount = 0;
  private cachedCapacity = 0;

  /** @internal */
  constructor(archetype: Archetype, position: number) {
    this.archetype = archetype;
    this.position = position;
  }

  /** The chunk's byte address in the arena. */
  get address(): number {
    const address = this.archetype.addresses[this.position];
    if (address !== undefined) return address;
    throw new EcsError(
      "E024",
      `Chunk ${this.position} no longer exists, because its entities were moved or destroyed. Get the chunks again.`,
    );
  }

  /** The number of rows. */
  get count(): number {
    return heap.i32[this.address >> 2];
  }

  /** The maximum number of rows. */
  get capacity(): number {
    return this.archetype.rowsPerChunk;
  }

  /** The entity handle of each row. */
  get entities(): Readonly<Float64Array> {
    return this.getView(undefined) as Float64Array;
  }

  /** The world version at the last row insertion or removal. */
  get structuralVersion(): number {
    return heap.f64[(this.address + STRUCTURAL_VERSION_OFFSET) >> 3];
  }

  /** Returns whether the chunk's entities have `component`. */
  has(component: AnyComponent): boolean {
    return this.archetype.has(component);
  }

  /** Returns a data component's lanes, a shared component's value, or an object component's instances. */
  read<V, K extends AttachableKind>(component: Definition<V, K>): ColumnOf<V, K, ReadonlyLane> {
    return this.getColumnData(this.archetype.column(component).type, false) as ColumnOf<V, K, ReadonlyLane>;
  }

  /** Like `read`, but also marks the column as changed. */
  write<V, K extends "data" | "object">(component: Definition<V, K>): WritableColumn<V, K> {
    const column = this.archetype.column(component);
    validateWritable(column.type);
    const lanes = this.getColumnData(column.type, true);
    this.archetype.store.markChanged(this.address + column.versionOffset);
    return lanes as WritableColumn<V, K>;
  }

  /** Returns the world version at the last change to the column of `component`. */
  changeVersion(component: AnyComponent): number {
    this.archetype.store.completeJobsFor(getComponentType(component), false);
    return getChangeVersion(this.address, this.archetype.column(component));
  }

  /** Returns whether `component` is enabled in `row`. Always true for a component that is not enableable. */
  isEnabled(component: AnyComponent, row: number): boolean {
    const { mask, type } = this.archetype.column(component);
    if (!(Number.isInteger(row) && row >= 0 && row < this.count)) {
      throw new EcsError(
        "E021",
        `Chunk.isEnabled: "row" must be an integer from 0 to ${this.count - 1}, received ${row}.`,
      );
    }
    this.archetype.store.completeJobsFor(type, false);
    return mask === 0 || testBit(this.address + mask, row);
  }

  /** The bounding box, or undefined while it is invalid. Systems maintain it; the chunk does not. */
  get bounds(): Bounds | undefined {
    const offset = (this.address + BOUNDS_OFFSET) >> 2;
    const readCorner = (start: number): Vec3 => ({
      x: heap.f32[start],
      y: heap.f32[start + 1],
      z: heap.f32[start + 2],
    });
    return heap.f32[offset] > heap.f32[offset + 3]
      ? undefined
      : { min: readCorner(offset), max: readCorner(offset + 3) };
  }

  /** Replaces the bounding box. */
  setBounds(min: Vec3, max: Vec3): void {
    this.invalidateBounds();
    this.expandBounds(min);
    this.expandBounds(max);
  }

  /** Expands the bounding box to include `point`. An invalid box becomes that point. */
  expandBounds(point: Vec3): void {
    const offset = (this.address + BOUNDS_OFFSET) >> 2;
    [point.x, point.y, point.z].forEach((value, axis) => {
      if (value < heap.f32[offset + axis]) heap.f32[offset + axis] = value;
      if (value > heap.f32[offset + 3 + axis]) heap.f32[offset + 3 + axis] = value;
    });
  }

  /** Resets `bounds` to undefined. */
  invalidateBounds(): void {
    clearBounds(this.address);
  }

  private getColumnData(type: ComponentType, isWrite: boolean): unknown {
    const { store } = this.archetype;
    store.completeJobsFor(type, isWrite);
    if (type.kind === "shared") return this.archetype.findSharedValue(type)!.values;
    if (type.kind === "object")
      return Array.from(this.entities, (entity) => store.objects.get(type, entity & INDEX_MASK));
    return this.getView(type);
  }

  /**
   * Typed arrays are slow to create, so views are cached while they remain valid. An undefined `type` selects the
   * entity lane.
   */
  private getView(type: ComponentType | undefined): unknown {
    const { address, count, capacity } = this;
    if (address !== this.cachedAddress || count !== this.cachedCount || capacity !== this.cachedCapacity) {
      this.views.clear();
      this.cachedAddress = address;
      this.cachedCount = count;
      this.cachedCapacity = capacity;
    }
    let view = this.views.get(type);
    if (view === undefined) this.views.set(type, (view = this.createView(type)));
    return view;
  }

  private createView(type: ComponentType | undefined): unknown {
    const { address, count } = this;
    const getRowRange = (array: LaneArray, first: number): LaneArray => array.subarray(first, first + count);
    if (!type) return getRowRange(heap.f64, (address + ENTITY_LANE_OFFSET) >> 3);
    const { layout } = this.archetype;
    const column = layout.getColumn(type);
    // String and blob ids are internal, and writing one would corrupt the world.
    return mapShape(type.root, (lane) =>
      lane.rules.isRef
        ? undefined
        : getRowRange(heap[lane.scalar], (address + layout.getLaneOffset(column, lane)) >> SCALAR_SHIFT[lane.scalar]),
    );
  }
}

/** Throws E025 if a change to `type` needs bookkeeping, which an in-place write would bypass. */
export function validateWritable(type: ComponentType): void {
  if (type.plain || type.kind === "object") return;
  throw new EcsError("E025", `${type.name} cannot be written in place. Use world.set() or state.commands.set().`);
}

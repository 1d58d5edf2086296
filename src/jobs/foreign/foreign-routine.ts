import { assembleModule } from "../../compiler/backend/generate.ts";
import type { RunKernel } from "../../compiler/backend/instantiate.ts";
import { EcsError, formatValue } from "../../core/errors.ts";
import type { Description } from "../../core/query/description.ts";
import { alignUp } from "../../core/schema/scalars.ts";
import { mapShape } from "../../core/schema/shape.ts";
import { allocate, memory, release } from "../../core/storage/arena.ts";
import type { Routine } from "../threads/routine.ts";
import { SelectedLane, generateDriverWat } from "./driver.ts";
import { type ForeignCode, linkForeignCode } from "./link.ts";
import { type ForeignModule, createInvalidModuleError } from "./module.ts";

/** A component field in the `lanes` callback. Return it, or one of its members, to pass its lanes. */
export interface LanePicker {
  readonly [member: string]: LanePicker;
}

export type PickLanes = (...components: LanePicker[]) => readonly LanePicker[];

/** The user's function and its calling options. */
export interface ForeignFunction extends ForeignModule {
  readonly name: string;
  readonly stackBytes: number;
  readonly lanes: PickLanes | undefined;
}

const MAIN_THREAD = -1;
let blockFinalizer: FinalizationRegistry<{ blocks: Map<number, number>; bytes: number }> | undefined;

function selectLanes({ name, lanes }: ForeignFunction, description: Description): SelectedLane[] {
  // String and blob ids are meaningless to a kernel, and writing one would corrupt the world.
  const components = description.arguments.map(({ type }, column) =>
    type.kind === "data"
      ? mapShape(type.root, (lane) => (lane.rules.isRef ? null : new SelectedLane(column, lane)))
      : null,
  );
  const flattenLanes = (selected: unknown): SelectedLane[] => {
    if (selected instanceof SelectedLane) return [selected];
    if (selected === null && !lanes) return [];
    if (typeof selected === "object" && selected !== null) return Object.values(selected).flatMap(flattenLanes);
    throw new EcsError(
      "E124",
      `${name}: "lanes" must return numeric fields of ${description}, received ${formatValue(selected)}.`,
    );
  };
  return flattenLanes(lanes ? lanes(...(components as LanePicker[])) : components);
}

/** A user's function, linked for one list of components. Each thread has its own stack and static data. */
export class ForeignRoutine implements Routine {
  /** The real cost is unknown, so this assumes a medium-sized job. */
  readonly cost = 100;
  readonly usesRowIndex = false;
  readonly hasDeferredCalls = false;
  readonly run: RunKernel;
  /** The arguments that the query writes and that the function receives a lane of. */
  readonly writtenColumns: readonly number[];
  /** The number of parameters after the lanes. */
  readonly scalarParameterCount: number;

  private readonly source: ForeignFunction;
  private readonly driver: WebAssembly.Module;
  private readonly blocks = new Map<number, number>();
  private readonly blockBytes: number;

  constructor(source: ForeignFunction, description: Description) {
    const lanes = selectLanes(source, description);
    const { name, parameters } = source;
    this.scalarParameterCount = parameters.length - 1 - lanes.length;
    if (this.scalarParameterCount < 0 || parameters.slice(0, 1 + lanes.length).some((type) => type !== "i32")) {
      const names = lanes.map(({ lane }) => lane.path.join(".")).join(", ");
      throw new EcsError(
        "E124",
        `${name} takes (${parameters.join(", ")}), expected a count and ${lanes.length} pointers (${names}), then any numbers. Change its signature, or select other lanes.`,
      );
    }
    this.source = source;
    this.writtenColumns = [...new Set(lanes.map(({ column }) => column))].filter(
      (column) => description.arguments[column].writes,
    );
    this.driver = assembleModule(generateDriverWat(source, lanes, description.arguments.length, this.writtenColumns));
    this.blockBytes = source.stackBytes + source.dataAlignment + source.dataBytes;
    blockFinalizer ??= new FinalizationRegistry(({ blocks, bytes }) =>
      blocks.forEach((block) => release(block, bytes)),
    );
    blockFinalizer.register(this, { blocks: this.blocks, bytes: this.blockBytes });
    const code = this.getCode(MAIN_THREAD);
    try {
      this.run = linkForeignCode(code, memory!);
    } catch (cause) {
      throw createInvalidModuleError(
        `it cannot be instantiated on the shared arena (${cause}). Check the flags against docs/guide/foreign-kernels.md.`,
        cause,
      );
    }
  }

  getCode(thread: number): ForeignCode {
    const { module, name, stackBytes, dataBytes, dataAlignment, tableSize } = this.source;
    if (!this.blocks.has(thread)) this.blocks.set(thread, allocate(this.blockBytes));
    const base = alignUp(this.blocks.get(thread)! + stackBytes, dataAlignment);
    return { module, driver: this.driver, name, base, dataBytes, tableSize };
  }
}

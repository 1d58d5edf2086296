import { type Entity, INDEX_MASK, NULL_ENTITY } from "../schema/entity.ts";
import { compileExpression, quoteString } from "../schema/generate.ts";
import { registry } from "../schema/registry.ts";
import { scratch } from "../schema/staging-buffer.ts";
import { getArchetypeAt } from "../storage/archetype.ts";
import { heap } from "../storage/arena.ts";
import { ENTITY_LANE_OFFSET } from "../storage/chunk-header.ts";
import type { Store } from "../storage/store.ts";
import { type CursorPosition, DETACHED_VIEWS, createCursor } from "./cursor.ts";
import type { Argument, Description } from "./description.ts";
import { type Selection, RECORD_ARGUMENTS, RECORD_CAPACITY, RECORD_CHUNK } from "./selection.ts";
import type { Selector } from "./selector.ts";

type Callback = (...args: never[]) => void;

/** The generated routines of an iteration. */
interface RowRoutines {
  /** Calls `callback` for each matching row of the current chunk. */
  forEachRow(binder: RowBinder, callback: Callback, chunk: number, mask: number): void;
  /** Fills `binder.row` for one row. */
  load(binder: RowBinder, chunk: number, row: number): void;
}

/**
 * The row binders of one query signature. An iteration uses a binder exclusively, so nested iterations acquire several.
 */
export class RowBinderPool {
  private static readonly bySignature = new Map<string, RowBinderPool>();
  private static registryRevision = 0;
  readonly description: Description;
  readonly routines: RowRoutines;
  private readonly idleBinders: RowBinder[] = [];

  static getPool(description: Description): RowBinderPool {
    if (this.registryRevision !== registry.revision) {
      this.registryRevision = registry.revision;
      for (const [key, pool] of this.bySignature) if (pool.description.hasRetiredType()) this.bySignature.delete(key);
    }
    let pool = this.bySignature.get(description.signature);
    if (!pool) this.bySignature.set(description.signature, (pool = new RowBinderPool(description)));
    return pool;
  }

  private constructor(description: Description) {
    this.description = description;
    this.routines = generateRoutines(description);
  }

  forEach(selector: Selector, callback: Callback): void {
    const selection = selector.open();
    const binder = this.acquire(selector.store);
    try {
      for (let record = 0; record < selection.length; record++) {
        // V8 does not inline through Reflect.apply. Inlining `forEachRow` here would leave no inlining budget for the
        // accessors.
        const chunk = binder.enterChunk(selection, record);
        Reflect.apply(this.routines.forEachRow, undefined, [binder, callback, chunk, selection.getMaskAddress(record)]);
      }
    } finally {
      this.release(binder);
      selector.close(selection);
    }
  }

  acquire(store: Store): RowBinder {
    const binder = this.idleBinders.pop() ?? new RowBinder(this.description, this.routines);
    binder.begin(store);
    return binder;
  }

  /** Returns parameters bound to no row: their vector members can be referenced, and any field access throws. */
  createDetachedRow(): unknown[] {
    const { values } = new RowBinder(this.description, this.routines);
    return this.description.parameters.map((parameter) =>
      typeof parameter === "number"
        ? values[parameter]
        : Object.defineProperties(
            {},
            Object.fromEntries(parameter.map(([name, argument]) => [name, { value: values[argument] }])),
          ),
    );
  }

  release(binder: RowBinder): void {
    binder.end();
    this.idleBinders.push(binder);
  }
}

/** Binds a selection's records to the arguments of a loop, reusing the same objects for every row. */
export class RowBinder {
  store: Store | undefined = undefined;
  readonly routines: RowRoutines;
  readonly positions: CursorPosition[];
  /** The value of each argument in the current chunk. For an object component it only indicates presence. */
  readonly values: unknown[];
  /** The object of each parameter that is a view. */
  readonly views: (object | undefined)[];
  /** The parameters and then the entity, for `rows()`. */
  readonly row: unknown[];

  private readonly arguments: readonly Argument[];
  private readonly cursors: (object | undefined)[];

  constructor(description: Description, routines: RowRoutines) {
    this.arguments = description.arguments;
    this.routines = routines;
    this.positions = this.arguments.map(() => ({
      views: DETACHED_VIEWS,
      refs: scratch,
      column: 0,
      capacity: 0,
      row: 0,
    }));
    this.cursors = this.arguments.map(({ type, writes }, argument) =>
      type.kind === "data" ? createCursor(type, writes, this.positions[argument]) : undefined,
    );
    this.values = [...this.cursors];
    this.views = description.parameters.map((parameter) =>
      typeof parameter === "number" ? undefined : Object.fromEntries(parameter.map(([name]) => [name, undefined])),
    );
    this.row = [...this.views, NULL_ENTITY];
  }

  begin(store: Store): void {
    this.store = store;
    for (const position of this.positions) {
      position.views = heap;
      position.refs = store.refs;
    }
  }

  end(): void {
    this.store = undefined;
    this.row[this.row.length - 1] = NULL_ENTITY;
    for (const position of this.positions) {
      position.views = DETACHED_VIEWS;
      position.refs = scratch;
    }
  }

  /** Binds the arguments to the chunk of `record`, marks written columns as changed, and returns the chunk address. */
  enterChunk(selection: Selection, record: number): number {
    const { i32 } = heap;
    const recordStart = selection.getRecordStart(record);
    const chunk = i32[recordStart + RECORD_CHUNK];
    for (let argument = 0; argument < this.arguments.length; argument++) {
      const { type, writes } = this.arguments[argument];
      const position = this.positions[argument];
      position.column = i32[recordStart + RECORD_ARGUMENTS + argument * 2];
      position.capacity = i32[recordStart + RECORD_CAPACITY];
      if (position.column === 0) {
        this.values[argument] = undefined;
        continue;
      }
      if (writes) this.store!.markChanged(i32[recordStart + RECORD_ARGUMENTS + argument * 2 + 1]);
      this.values[argument] =
        this.cursors[argument] ?? (type.kind === "shared" ? getArchetypeAt(chunk).findSharedValue(type)!.values : type);
    }
    return chunk;
  }

  findInstance(argument: number, entity: Entity): object | undefined {
    return this.store!.objects.get(this.arguments[argument].type, entity & INDEX_MASK);
  }
}

function generateRoutines({ arguments: queryArguments, parameters }: Description): RowRoutines {
  const generateValue = (argument: number): string =>
    queryArguments[argument].type.kind === "object" ? `binder.findInstance(${argument}, entity)` : `value${argument}`;
  const locals = [
    ...queryArguments.map((_, i) => `const position${i} = binder.positions[${i}], value${i} = binder.values[${i}];`),
    ...parameters.map((parameter, i) => (typeof parameter === "number" ? "" : `const view${i} = binder.views[${i}];`)),
  ].join("\n");
  const rowSetup = [
    `const entity = heap.f64[((chunk + ${ENTITY_LANE_OFFSET}) >> 3) + row];`,
    ...queryArguments.map((_, i) => `position${i}.row = row;`),
    ...parameters.flatMap((parameter, i) =>
      typeof parameter === "number"
        ? []
        : parameter.map(([name, argument]) => `view${i}[${quoteString(name)}] = ${generateValue(argument)};`),
    ),
  ].join("\n");
  const row = [
    ...parameters.map((parameter, i) => (typeof parameter === "number" ? generateValue(parameter) : `view${i}`)),
    "entity",
  ];

  return compileExpression(
    `{
      forEachRow(binder, callback, chunk, mask) {
        ${locals}
        for (let row = 0, rowCount = heap.i32[chunk >> 2]; row < rowCount; row++) {
          if (mask !== 0 && (heap.i32[(mask >> 2) + (row >> 5)] & (1 << row)) === 0) continue;
          ${rowSetup}
          callback(${row.join(", ")});
        }
      },
      load(binder, chunk, row) {
        ${locals}
        ${rowSetup}
        ${row.map((value, i) => `binder.row[${i}] = ${value};`).join("\n")}
      },
    }`,
    { heap },
  );
}

// What every suite needs to use becsy, whose data is reachable only from inside a system.
import { type ComponentType, type Query, System, Type, World } from "@lastolivegames/becsy/lib/perf.js";
import type { Benchmark } from "./harness/types.ts";

/** A component class whose fields are numbers. */
export type BecsyComponent<Field extends string = never> = ComponentType<Record<Field, number>>;
/** A system with a query for each name. */
export type BecsySystem<Name extends string> = System & Record<Name, Query>;

interface BecsyOptions<Name extends string> {
  components: BecsyComponent[];
  maxEntities: number;
  /** The required components of each query. */
  queries: Record<Name, BecsyComponent[]>;
  populate(system: System): void;
  /** The measured operation. */
  execute(system: BecsySystem<Name>): void;
  /** Runs instead of `execute` when the data is to be lastResult. */
  result(system: BecsySystem<Name>): unknown;
  /** The frames in one operation. */
  frames?: number;
}

let classCount = 0;

/** A component class with these 32-bit float fields. */
export function createBecsyComponent<Field extends string = never>(...fields: Field[]): BecsyComponent<Field> {
  const type = class {
    static schema = Object.fromEntries(fields.map((name) => [name, Type.float32]));
  };
  return Object.defineProperty(type, "name", { value: `Component${classCount++}` }) as unknown as BecsyComponent<Field>;
}

/** A contender with one system. */
export async function createBecsyBenchmark<Name extends string>({
  components,
  maxEntities,
  queries,
  populate,
  execute,
  result,
  frames = 1,
}: BecsyOptions<Name>): Promise<Benchmark> {
  let isChecking = false;
  let lastResult: unknown;
  class BenchmarkSystem extends System {
    constructor() {
      super();
      this.query((q) => q.using(...components).write);
      for (const [name, types] of Object.entries<BecsyComponent[]>(queries))
        Object.assign(this, { [name]: this.query((q) => q.current.with(...types).write) });
    }

    override execute(): void {
      if (isChecking) lastResult = result(this as unknown as BecsySystem<Name>);
      else execute(this as unknown as BecsySystem<Name>);
    }
  }
  // Sparse storage indexes by entity, with no look-up.
  const limits = { maxEntities, maxLimboComponents: maxEntities * 4, maxShapeChangesPerFrame: maxEntities * 8 };
  const world = await World.create({
    defs: [...components, BenchmarkSystem],
    defaultComponentStorage: "sparse",
    ...limits,
  });
  world.build(populate);
  return {
    async run() {
      for (let frame = 0; frame < frames; frame++) await world.execute();
    },
    async result() {
      isChecking = true;
      await world.execute();
      isChecking = false;
      return lastResult;
    },
  };
}

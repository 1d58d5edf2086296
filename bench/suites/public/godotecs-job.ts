import { job, write } from "godotecs";
import { A, B, C, D, DATA, E, Z } from "./data.ts";
import { populate, types } from "./world.ts";
import type { Benchmark } from "../../harness/types.ts";

const double = job((number) => {
  number.value *= 2;
});

const swap = job((first, second) => {
  const previous = first.value;
  first.value = second.value;
  second.value = previous;
});

function runOnEach(entry: string, work: typeof double | typeof swap, termLists: number[][]) {
  const { world, result } = populate(entry);
  const queries = termLists.map((terms) => world.query(...terms.map((index) => write(types[index]))));
  const run = () => {
    for (let i = 0; i < queries.length; i++) queries[i].run(work);
  };
  return { run, result };
}

export const packed5 = (): Benchmark => runOnEach("packed5", double, [[A], [B], [C], [D], [E]]);
export const simpleIter = (): Benchmark =>
  runOnEach("simpleIter", swap, [
    [A, B],
    [C, D],
    [C, E],
  ]);
export const fragIter = (): Benchmark => runOnEach("fragIter", double, [[DATA], [Z]]);

// Components are numbered: A is 0 and Z is 25. Each starts with its number plus one.
export const [A, B, C, D, E, Z, DATA] = [0, 1, 2, 3, 4, 25, 26];
export const COMPONENTS = Array.from({ length: 27 }, (_, index) => index);
export const CAPACITY = 8192;

const GROUPS: Record<string, [count: number, components: number[]][]> = {
  packed5: [[1000, [A, B, C, D, E]]],
  simpleIter: [
    [A, B],
    [A, B, C],
    [A, B, C, D],
    [A, B, C, E],
  ].map((components) => [1000, components]),
  fragIter: COMPONENTS.slice(0, DATA).map((letter) => [100, [letter, DATA]]),
  entityCycle: [[1000, [A]]],
  addRemove: [[1000, [A]]],
};

/** The components of each entity that a case starts with. */
export function listEntities(entry: string): number[][] {
  return GROUPS[entry].flatMap(([count, components]) => Array(count).fill(components));
}

/** What a contender reports: the sum of each component's values, then the count of B between the two halves of each operation. */
export function sumValues(getValues: (component: number) => Iterable<number>, observedCount = 0): number[] {
  return [
    ...COMPONENTS.map((component) => [...getValues(component)].reduce((sum, value) => sum + value, 0)),
    observedCount,
  ];
}

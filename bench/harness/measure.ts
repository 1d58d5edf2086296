import { SetupError } from "../../scripts/setup/errors.ts";
import { type ContenderProcess, startContender } from "./contender.ts";
import type { Case, Contender, LoadedSuite, Measurement } from "./types.ts";

export const FULL = { warmUpMs: 300, rounds: 9, roundMs: 50 };
export const QUICK = { warmUpMs: 100, rounds: 3, roundMs: 30 };

interface Participant {
  contender: Contender;
  process?: ContenderProcess;
  failure?: string;
  runs: number;
  /** The operations in one timed batch. */
  batch: number;
  firstMs: number;
  isSlow?: boolean;
  /** One value for each round. */
  means: number[];
  /** The nanoseconds of each batch. */
  times: number[];
}

const NANOSECONDS_PER_UNIT: Record<string, number | undefined> = { µs: 1e3, ms: 1e6, s: 1e9 };

// Long enough that reading the clock costs nothing.
const BATCH_NS = 200_000;

/** Runs every contender of one case. All are set up first and then interleaved, so noise affects them equally. */
export async function measureCase(
  suite: LoadedSuite,
  testCase: Case,
  { warmUpMs, rounds, roundMs }: typeof FULL,
): Promise<Measurement[]> {
  const participants = suite.contenders
    .filter(({ cases }) => !cases || cases.includes(testCase.name))
    .map((contender): Participant => ({ contender, runs: 0, batch: 1, firstMs: NaN, means: [], times: [] }));

  const runFor = async (participant: Participant, ms: number, batch: number) => {
    const { times, metric } = await participant.process!.request<{ times: number[]; metric?: number }>(
      `run ${ms * 1e6} ${batch}`,
    );
    participant.runs += times.length * batch;
    return { times, metric, mean: times.reduce((sum, time) => sum + time) / times.length / batch };
  };
  const checkResult = async ({ process, runs, contender }: Participant): Promise<void> => {
    const { result } = await process!.request<{ result: unknown }>("result");
    suite.check(result, { ...testCase.params, ...contender.params, name: testCase.name, runs });
  };

  await runInterleaved(participants, async (participant) => {
    participant.process = await startContender(suite, participant.contender, testCase);
    await participant.process.request();
    participant.firstMs = (await runFor(participant, 0, 1)).mean / 1e6;
    participant.isSlow = participant.contender.slow && participant.firstMs > warmUpMs / 3;
    if (participant.isSlow) return;
    // Also checked now, while values are small enough to be exact.
    await checkResult(participant);
    for (let part = 0; part < 3; part++) {
      const { mean } = await runFor(participant, warmUpMs / 3, participant.batch);
      if (!suite.p99) participant.batch = Math.min(Math.ceil(BATCH_NS / mean), 1e6);
    }
  });
  for (let round = 0; round < rounds; round++) {
    await runInterleaved(round % 2 === 0 ? participants : participants.toReversed(), async (participant) => {
      if (participant.isSlow && round % 3 !== 0) return;
      const { times, metric, mean } = await runFor(participant, roundMs, participant.batch);
      participant.means.push(
        metric ?? mean / ((testCase.items ?? 1) * (NANOSECONDS_PER_UNIT[suite.unit.split(" ")[0]] ?? 1)),
      );
      participant.times = participant.times.concat(times);
    });
  }
  await runInterleaved(participants, checkResult);
  for (const participant of participants) {
    const errors = await participant.process?.stop();
    participant.failure ??= errors;
  }

  return participants.map(({ contender, failure, means, times, firstMs }) => {
    const names = { contender: contender.name, testCase: testCase.name };
    if (failure) return { ...names, failure, median: NaN, spread: NaN, firstMs: NaN, p99Ms: NaN };
    const median = computeQuantile(means, 0.5);
    const spread =
      median === 0 ? 0 : Math.abs((computeQuantile(means, 0.75) - computeQuantile(means, 0.25)) / 2 / median);
    return { ...names, median, spread, firstMs, p99Ms: computeQuantile(times, 0.99) / 1e6 };
  });
}

/** Calls `step` for each participant that has not failed, and records its failure. */
async function runInterleaved(
  participants: Participant[],
  step: (participant: Participant) => Promise<void>,
): Promise<void> {
  for (const participant of participants) {
    try {
      if (!participant.failure) await step(participant);
    } catch (error) {
      if (error instanceof SetupError) throw error;
      participant.failure = (error as Error).message;
    }
  }
}

function computeQuantile(values: number[], fraction: number): number {
  return Float64Array.from(values).sort()[Math.round(fraction * (values.length - 1))];
}

import { compareStrings } from "../../schema/stored-fields.ts";
import type { Hasher } from "../../storage/hash.ts";
import type { WorldPart } from "../feature.ts";
import { Random } from "../random.ts";
import type { ClockValues } from "./clock.ts";
import { copyMap } from "./collections.ts";
import { hashData } from "./value-hash.ts";

/** A group's generator, and the tick that it was forked for. */
interface Stream {
  tick: number;
  readonly rng: Random;
}

interface Generators {
  readonly rng: Random;
  /** By the group's name. */
  readonly streams: Map<string, Stream>;
}

/** The world's generator, and those forked from it for each group. */
export class RandomStreams implements Generators, WorldPart<Generators> {
  readonly rng: Random;
  readonly streams = new Map<string, Stream>();
  private readonly clock: ClockValues;

  constructor(rng: Random, clock: ClockValues) {
    this.rng = rng;
    this.clock = clock;
  }

  /** Forked once per tick, so that frames which share a tick continue the stream instead of repeating it. */
  getStream(name: string, streamId: number): Random {
    const { streams, rng, clock } = this;
    let stream = streams.get(name);
    if (!stream) streams.set(name, (stream = createStream()));
    if (stream.tick !== clock.tick) rng.forkInto(stream.rng, streamId, (stream.tick = clock.tick));
    return stream.rng;
  }

  /** Sorted by name. A stream of an earlier tick is omitted, because it is forked again before its next use. */
  listCurrentStreams(): [group: string, rng: Random][] {
    const current = [...this.streams].filter(([, { tick }]) => tick === this.clock.tick);
    return current.sort(([a], [b]) => compareStrings(a, b)).map(([group, { rng }]) => [group, rng]);
  }

  /** Sets the generators to saved states. The streams count as forked for the clock's tick. */
  loadStates(state: bigint, streamStates: Iterable<readonly [group: string, state: bigint]>): void {
    this.rng.state = state;
    this.streams.clear();
    for (const [group, seed] of streamStates) this.streams.set(group, { tick: this.clock.tick, rng: new Random(seed) });
  }

  copyState(reuse: Generators = { rng: new Random(), streams: new Map() }): Generators {
    copyGenerators(reuse, this);
    return reuse;
  }

  restoreState(copy: Generators): void {
    copyGenerators(this, copy);
  }

  updateHash(hasher: Hasher): void {
    hasher.addNumber(this.rng.high);
    hasher.addNumber(this.rng.low);
    for (const [group, { high, low }] of this.listCurrentStreams()) hashData(hasher, [group, high, low]);
  }
}

function createStream(): Stream {
  return { tick: -1, rng: new Random() };
}

function copyGenerators(to: Generators, from: Generators): void {
  copyRandom(to.rng, from.rng);
  copyMap(to.streams, from.streams, copyStream);
}

function copyRandom(to: Random, from: Random): void {
  to.high = from.high;
  to.low = from.low;
}

function copyStream(to = createStream(), from: Stream): Stream {
  to.tick = from.tick;
  copyRandom(to.rng, from.rng);
  return to;
}

import type { Vec3 } from "../../core/schema/types.ts";
import type { AudioSink } from "./audio-queue.ts";

const MIN_VOLUME = 0.0001;

export interface Voice<Stream> {
  isBusy(): boolean;
  start(stream: Stream, pos: Readonly<Vec3>, decibels: number): void;
  stop(): void;
}

export function toDecibels(volume: number): number {
  return 20 * Math.log10(Math.min(Math.max(volume, MIN_VOLUME), 1));
}

/** Assigns each sound an idle voice, or steals the least recently started one. */
export class VoicePool<Stream> implements AudioSink {
  readonly banks = new Map<number, Stream | null>();
  /** Ordered from least to most recently started. */
  readonly voices: Voice<Stream>[] = [];
  played = 0;

  /** `isBusy` is an engine call, so once all voices are busy it is skipped for the remainder of the flush. */
  private areAllBusy = false;

  beginFlush(): void {
    this.areAllBusy = false;
  }

  play(bankId: number, pos: Readonly<Vec3>, volume: number): void {
    const { voices } = this;
    const stream = this.banks.get(bankId);
    if (!stream || voices.length === 0) return;
    const voiceIndex = this.selectVoice();
    const voice = voices[voiceIndex];
    for (let index = voiceIndex + 1; index < voices.length; index++) voices[index - 1] = voices[index];
    voices[voices.length - 1] = voice;
    voice.start(stream, pos, toDecibels(volume));
    this.played++;
  }

  stopAll(): void {
    for (const voice of this.voices) voice.stop();
  }

  private selectVoice(): number {
    if (this.areAllBusy) return 0;
    for (let index = 0; index < this.voices.length; index++) if (!this.voices[index].isBusy()) return index;
    this.areAllBusy = true;
    return 0;
  }
}

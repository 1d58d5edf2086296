import {
  type AudioStream,
  type Node,
  AudioStreamPlayer2D,
  AudioStreamPlayer3D,
  Vector2,
  Vector3,
  is_instance_valid,
} from "godot";
import type { Vec3 } from "../../../core/schema/types.ts";
import type { Voice } from "../voice-pool.ts";

const INTERNAL_MODE_BACK = 2;
const position2D = new Vector2(0, 0);
const position3D = new Vector3(0, 0, 0);

/**
 * The parent and dimension of players that the listener can hear. Without `parent`, the bridge's own 3D players are
 * used.
 */
export interface AudioRoute {
  parent: Node | undefined;
  is2D: boolean;
}

/** One of the bridge's players, with a fallback player for a 2D scene or a viewport with its own world. */
export class PlayerVoice implements Voice<AudioStream> {
  readonly player = new AudioStreamPlayer3D();
  private readonly route: Readonly<AudioRoute>;
  private fallbackPlayer: AudioStreamPlayer2D | AudioStreamPlayer3D | undefined = undefined;
  /** The player and the stream of the last sound. */
  private currentPlayer: AudioStreamPlayer2D | AudioStreamPlayer3D = this.player;
  private stream: AudioStream | undefined = undefined;

  constructor(route: Readonly<AudioRoute>) {
    this.route = route;
  }

  /** User code may free `player`. The voice then always counts as busy, and plays nothing. */
  isBusy(): boolean {
    return (
      !is_instance_valid(this.player) ||
      (is_instance_valid(this.currentPlayer) && this.currentPlayer.has_stream_playback())
    );
  }

  start(stream: AudioStream, pos: Readonly<Vec3>, decibels: number): void {
    if (!is_instance_valid(this.player)) return;
    const player = this.route.parent ? this.getFallbackPlayer(this.route.parent) : this.player;
    if (!player.is_inside_tree()) return;
    if (player !== this.currentPlayer) this.stop();
    if (stream !== this.stream || player !== this.currentPlayer) player.stream = this.stream = stream;
    this.currentPlayer = player;
    position3D.x = position2D.x = pos.x;
    position3D.y = position2D.y = pos.y;
    position3D.z = pos.z;
    if (player instanceof AudioStreamPlayer2D) player.position = position2D;
    else player.position = position3D;
    player.volume_db = decibels;
    player.play();
  }

  stop(): void {
    if (this.stream && is_instance_valid(this.currentPlayer)) this.currentPlayer.stop();
  }

  setBus(name: string): void {
    for (const player of [this.player, this.fallbackPlayer]) if (player && is_instance_valid(player)) player.bus = name;
  }

  private getFallbackPlayer(parent: Node): AudioStreamPlayer2D | AudioStreamPlayer3D {
    const PlayerClass = this.route.is2D ? AudioStreamPlayer2D : AudioStreamPlayer3D;
    const { fallbackPlayer } = this;
    if (fallbackPlayer && is_instance_valid(fallbackPlayer)) {
      if (fallbackPlayer instanceof PlayerClass && fallbackPlayer.get_parent() === parent) return fallbackPlayer;
      fallbackPlayer.queue_free();
    }
    const player = (this.fallbackPlayer = new PlayerClass());
    player.top_level = true;
    player.bus = this.player.bus;
    parent.add_child(player, false, INTERNAL_MODE_BACK);
    return player;
  }
}

// The game's components and events. Only those marked `replicated` are sent to clients.
import { component, event, field } from "godotecs";

const LOCAL = { category: "Horde" };
const REPLICATED = { category: "Horde", replicated: true };

export const ARENA_RADIUS = 80;
export const MAX_PILLAR_RADIUS = 3;

/** The score. Its entity has no transform, so interest management sends it to every client. */
export const Run = component(
  "horde.Run",
  { seconds: field.f32(), kills: field.u32(), enemies: field.u32(), level: field.u16(1) },
  REPLICATED,
);

/** Server only, on the entity that has `Run`. A system that requires it never runs on a client. */
export const Director = component(
  "horde.Director",
  {
    ghouls: field.u32(30_000, { tooltip: "The target number of ghouls" }),
    brutes: field.u16(3, { tooltip: "The initial number of brutes, which increases over time" }),
  },
  LOCAL,
);

export const Pillar = component("horde.Pillar", { radius: field.f32(1, { range: [0.5, MAX_PILLAR_RADIUS] }) }, LOCAL);

export const Hero = component(
  "horde.Hero",
  { speed: field.f32(7), charge: field.f32(1, { range: [0, 1], tooltip: "At 1, the blast is ready" }) },
  REPLICATED,
);
export const Lantern = component("horde.Lantern", { reload: field.f32(), angle: field.f32() }, LOCAL);
/** On the local player's hero: its values in the previous frame. */
export const Player = component(
  "horde.Player",
  { health: field.f32(), charge: field.f32(), level: field.u16() },
  LOCAL,
);

export const Enemy = component("horde.Enemy", { bite: field.f32(6, { tooltip: "Damage per second" }) }, LOCAL);
export const Ghoul = component("horde.Ghoul", {}, REPLICATED);
/** Used instead of `Velocity`, which would be replicated. */
export const Gait = component(
  "horde.Gait",
  { pace: field.f32(2.4), velocity: field.vec3({}, { hidden: true }) },
  LOCAL,
);
export const Brute = component("horde.Brute", {}, REPLICATED);

export const Bolt = component("horde.Bolt", {}, REPLICATED);
export const Ember = component("horde.Ember", {}, REPLICATED);
export const Spark = component("horde.Spark", {}, LOCAL);
export const Fuse = component("horde.Fuse", { seconds: field.f32(1) }, LOCAL);

const AXIS_RANGE = { range: [-1, 1] } as const;

/** A player's input, sent in every fixed step. */
export const Steer = event(
  "horde.Steer",
  { entity: field.entity(), way: field.vec2({}, AXIS_RANGE), blast: field.bool() },
  { replicated: true },
);
/** A player's request to spawn a hero. */
export const Rise = event("horde.Rise", { peer: field.i32() }, { replicated: true });

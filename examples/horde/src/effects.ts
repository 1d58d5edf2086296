// Sparks and sounds. They are derived from local state, so they use no bandwidth.
import { AudioEvent, Health, LocalTransform, PlayerHit, PrevTransform, Velocity, event, field, job } from "godotecs";
import { system, thisEntity, vec3, write, type CommandWriter, type Vec3, type World } from "godotecs";
import { Brute, Fuse, Ghoul, Hero, Player, Run, Spark } from "./components.ts";
import { getPointOnCircle } from "./space.ts";

/** The bank ids that scripts/sounds.gd registers. */
const Sound = Object.freeze({ pop: 0, blast: 1, hurt: 2, chime: 3 });
/** An enemy that is removed beyond this distance has only left the client's area of interest. */
const AUDIBLE_RADIUS = 24;
const MAX_SPARKS_PER_FRAME = 200;

const Vanished = event("horde.Vanished", { pos: field.vec3() });

export function observeEnemyRemoval(world: World): void {
  for (const kind of [Ghoul, Brute]) {
    world.onRemove(kind, (enemy) => world.send(Vanished, { pos: world.get(enemy, LocalTransform).pos }));
  }
}

export const Feedback = system("horde.Feedback", {
  group: "presentation",
  requires: Player,
  onUpdate(state) {
    const { world, rng } = state;
    const player = world.query(Player).single();
    const playerPosition = world.get(player, LocalTransform).pos;
    const playSound = (bankId: number, pos: Vec3, volume: number) =>
      world.buffer(player, AudioEvent).push({ bankId, pos, volume });

    const nearbyEvents = [...state.read(Vanished)].filter(
      ({ pos }) => vec3.distance(pos, playerPosition) < AUDIBLE_RADIUS,
    );
    if (nearbyEvents.length > 0)
      playSound(Sound.pop, nearbyEvents[0].pos, Math.min(0.5, 0.08 * Math.sqrt(nearbyEvents.length)));
    for (const { pos } of nearbyEvents.slice(0, MAX_SPARKS_PER_FRAME)) {
      const value = { ...getPointOnCircle(rng.nextRange(0, 2 * Math.PI), rng.nextRange(0, 2)), y: rng.nextRange(1, 5) };
      const fuse = Fuse({ seconds: rng.nextRange(0.3, 0.9) });
      world.create(Spark, LocalTransform({ pos }), PrevTransform, Velocity({ value }), fuse);
    }

    const previous = world.get(player, Player);
    const health = world.get(player, Health).value;
    const { charge } = world.get(player, Hero);
    const level = world.tryGet(world.query(Run).single(), Run)?.level ?? 0;
    if (health < previous.health) {
      world.send(PlayerHit, { damage: previous.health - health });
      if (Math.floor(health / 4) < Math.floor(previous.health / 4)) playSound(Sound.hurt, playerPosition, 0.7);
    }
    if (charge < previous.charge - 0.5) playSound(Sound.blast, playerPosition, 1);
    if (health > previous.health || level > previous.level) playSound(Sound.chime, playerPosition, 0.6);
    world.set(player, Player, { health, charge, level });
  },
});

const updateFuse = job([write(Fuse)], (fuse, commands: CommandWriter, dt: number) => {
  fuse.seconds -= dt;
  if (fuse.seconds <= 0) commands.destroy(thisEntity());
});

export const Fuses = system("horde.Fuses", {
  group: "fixedStep",
  onUpdate: (state) => state.query(write(Fuse)).run(updateFuse, state.commands, state.delta),
});

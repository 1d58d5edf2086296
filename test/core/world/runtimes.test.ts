import { expect, test } from "vitest";
import { RUNTIMES, bundleProgram, runBundle } from "../../support/runtimes.ts";

// Archers fire at their team's enemies until one side is left. 300,000 bystanders make the arena grow on the way.
const BATTLE = `
  import * as ecs from "godotecs";
  const { World, component, event, field, system, write, Health, LocalTransform, Name, Parent, Prefab } = ecs;
  const Team = ecs.sharedComponent("Team", { side: field.enum(["red", "blue"]) });
  const Bow = component("Bow", { cooldown: field.f32() }, { enableable: true });
  const Arrow = component("Arrow", { target: field.entity(), steps: field.u8(3) });
  const Wound = ecs.bufferElement("Wound", { damage: field.f32() });
  const Diary = ecs.objectComponent("Diary", () => ({ shots: 0 }));
  const Struck = event("Struck", { target: field.entity(), damage: field.f32() });

  const world = new World({ seed: 11 });
  const archer = world.create(Prefab, Health({ value: 30 }), Bow, Diary, Team, LocalTransform);
  world.create(Prefab, Parent({ value: archer }), Name({ value: "plume é" }));
  world.instantiateMany(archer, 60).forEach((entity, i) => world.set(entity, Team, { side: i % 2 ? "red" : "blue" }));
  const lane = world.archetypeOf(archer).chunks[0].read(Health).value;
  world.createMany(300_000, LocalTransform);
  world.set(archer, Health, { value: 31 });

  let fallen = 0;
  let wounds = 0;
  world.onRemove(Health, (entity) => { fallen++; wounds += world.buffer(entity, Wound).length; });
  const side = (name) => world.query(ecs.shared(Team, { side: name }));

  world.addSystem(system("Shoot", { group: "fixedStep", onUpdate(state) {
    state.query(write(Bow), write(Diary), Team).forEach((bow, diary, team) => {
      if ((bow.cooldown -= state.delta) > 0) return;
      const foes = side(team.side === "red" ? "blue" : "red").entities();
      if (foes.length === 0) return;
      bow.cooldown = state.rng.nextRange(0.05, 0.2);
      diary.shots++;
      state.commands.create(Arrow({ target: foes[state.rng.nextInt(0, foes.length)] }));
    });
    for (const [arrow, entity] of state.query(write(Arrow)).rows()) {
      if (--arrow.steps > 0) continue;
      world.send(Struck, { target: arrow.target, damage: state.rng.nextRange(1, 9) });
      state.commands.destroy(entity);
    }
  } }));
  world.addSystem(system("Bleed", { onUpdate(state) {
    for (const { target, damage } of state.read(Struck)) {
      if (!world.isAlive(target)) continue;
      world.buffer(target, Wound).push({ damage });
      const health = world.ref(target, Health);
      health.value -= damage;
      world.setEnabled(target, Bow, health.value > 3);
      if (health.value <= 0) world.destroyWithChildren(target);
    }
  } }));

  while (world.tick < 600 && !side("red").isEmpty() && !side("blue").isEmpty()) world.update(1 / 45);
  let health = 0;
  for (const chunk of world.query(Health).chunks()) for (const value of chunk.read(Health).value) health += value;
  const survivors = world.query(Health).count();
  console.log(JSON.stringify({ tick: world.tick, fallen, survivors, plumes: world.query(Name).count(), wounds, health, lane: lane[0] }));
`;

test("the bundle produces the same battle result on Node, without WebAssembly and on QuickJS", async () => {
  const bundle = await bundleProgram(BATTLE);
  const [outcome, ...others] = await Promise.all(
    RUNTIMES.map(async (runtime) => JSON.parse(await runBundle(bundle, runtime))),
  );
  expect(others).toEqual([outcome, outcome]);
  expect(outcome.fallen).toBeGreaterThanOrEqual(30);
  expect(outcome.wounds).toBeGreaterThan(outcome.fallen * 3);
  expect([outcome.fallen + outcome.survivors, outcome.plumes, outcome.lane]).toEqual([60, outcome.survivors, 31]);
});

// An epidemic among people on a random walk, in plain Node. The result is deterministic for a seed.
import { SpatialIndex, World, component, field, forEachNear, job, random, reduction, system, write } from "godotecs";
import type { Neighbours } from "godotecs";

const POPULATION = 20_000;
const TOWN_SIZE = 240;
const INFECTION_RADIUS = 1.5;
const STEP_LENGTH = 3;
/** Per step, for each ill neighbour. */
const INFECTION_PROBABILITY = 0.03;
const ILLNESS_STEPS = 40;
const STEPS_PER_DAY = 10;

const Position = component("epidemic.Position", { value: field.vec2() });
const Person = component("epidemic.Person", {
  state: field.enum(["well", "ill", "immune"]),
  illFor: field.u8(),
  shedding: field.f32(),
});

const movePerson = job([write(Position)], (position) => {
  position.value.x = (position.value.x + STEP_LENGTH * (random() - 0.5) + TOWN_SIZE) % TOWN_SIZE;
  position.value.y = (position.value.y + STEP_LENGTH * (random() - 0.5) + TOWN_SIZE) % TOWN_SIZE;
});

const illCount = reduction("sum");
const immuneCount = reduction("sum");

const updateInfection = job([Position, write(Person)], (position, person, neighbours: Neighbours) => {
  if (person.state === "well") {
    let risk = 0;
    forEachNear(neighbours, position.value, (other) => {
      risk += other.carried.x;
    });
    if (random() < risk) person.state = "ill";
  } else if (person.state === "ill" && ++person.illFor === ILLNESS_STEPS) {
    person.state = "immune";
  }
  person.shedding = person.state === "ill" ? INFECTION_PROBABILITY : 0;
  illCount.add(person.state === "ill" ? 1 : 0);
  immuneCount.add(person.state === "immune" ? 1 : 0);
});

const world = new World({ seed: Number(process.argv[2] ?? 1) });
for (let i = 0; i < POPULATION; i++) {
  const value = { x: world.rng.nextRange(0, TOWN_SIZE), y: world.rng.nextRange(0, TOWN_SIZE) };
  world.create(Position({ value }), Person({ state: i < 40 ? "ill" : "well" }));
}
const index = new SpatialIndex(world.query(Position, Person), {
  position: [Position, "value"],
  carry: [Person, "shedding"],
});

world.addSystem(
  system("epidemic.Live", {
    group: "fixedStep",
    onUpdate(state) {
      state.query(write(Position)).schedule(movePerson);
      index.update();
      state.query(Position, write(Person)).schedule(updateInfection, index.neighbours(INFECTION_RADIUS));
    },
  }),
);

console.log("day    ill  immune");
do {
  for (let step = 0; step < 4 * STEPS_PER_DAY; step++) world.step();
  const columns = [
    String(world.tick / STEPS_PER_DAY).padStart(3),
    ...[illCount, immuneCount].map((sum) => String(sum.value).padStart(6)),
  ];
  console.log(`${columns.join(" ")}  ${"#".repeat(Math.ceil((200 * illCount.value) / POPULATION))}`);
} while (illCount.value > 0);
world.dispose();

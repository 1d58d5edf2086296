import { PlayerHit, component, field, job, send, system } from "godotecs";
import { bridges, onWorldChange } from "godotecs/godot";

const Spike = component("test.Spike", { damage: field.f32() });
const sendHits = job((spike) => send(PlayerHit, { damage: spike.damage }));

const SpikeDamageSystem = system("test.Sting", {
  requires: Spike,
  onUpdate(state) {
    state.query(Spike).run(sendHits);
    state.query(Spike).destroyAll();
    bridges.signals.enqueueHit(100);
  },
});
onWorldChange((world) => world.addSystem(SpikeDamageSystem));

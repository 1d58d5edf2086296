import { component, field, sharedComponent } from "godotecs";

component(
  "game.Engine",
  { maxSpeed: field.f32(3), mode: field.enum(["idle", "run"]), mesh: field.resource() },
  { enableable: true },
);
component("game.Target", { who: field.entity(), others: field.array(field.entity(), 2) });
component("game.Boss");
sharedComponent("game.Team", { id: field.u8() });

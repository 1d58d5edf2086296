import { bufferElement, component, field, relation } from "godotecs";

component("Aim", { target: field.entity(), turnRate: field.f32(1) }, { enableable: true });
component(
  "Engine",
  { topSpeed: field.f32(), nozzle: field.vec3(), pilot: field.entity() },
  { version: 2, migrate: (old) => ({ ...old, topSpeed: old.maxKnots * 2, nozzle: { z: old.exhaust.y } }) },
);
bufferElement("Shell", { weight: field.f32() });
relation("Guards");

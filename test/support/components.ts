import { bufferElement, component, event, field, objectComponent, relation, sharedComponent } from "godotecs";

export const Pos = component("test.Pos", { x: field.f32(), y: field.f32(2) });
export const Hp = component("test.Hp", { value: field.i32(10) }, { enableable: true });
export const Aim = component("test.Aim", { at: field.entity() });
export const Tag = component("test.Tag");
export const Stunned = component("test.Stunned", {}, { enableable: true });
export const Team = sharedComponent("test.Team", { id: field.i32(), label: field.string("none") });
export const Bag = objectComponent("test.Bag", () => ({ items: [] as string[] }));
export const Step = bufferElement("test.Step", { cost: field.u8(1), to: field.entity(), note: field.string() });
export const Likes = relation("test.Likes");
export const OwnedBy = relation("test.OwnedBy", { exclusive: true, onTargetDestroyed: "destroy" });
export const Hit = event("test.Hit", { damage: field.i32() });

// The physics components. They contain no RID, so they are authored, saved and restored like any other data.
import { component, event } from "../../core/schema/define.ts";
import { field } from "../../core/schema/field.ts";

const kind = field.enum(["rigid", "kinematic", "static", "area"], "rigid", {
  tooltip: "The physics engine moves a rigid body; your code moves the other kinds. An area only detects overlaps",
});

const commonFields = {
  layer: field.u32(1, { header: "Collision", tooltip: "The collision layers of the body, as a bit mask" }),
  mask: field.u32(1, { tooltip: "The layers that the body collides with, as a bit mask" }),
  maxContacts: field.u8(16, {
    tooltip: "The maximum number of contact points examined for events. 0 disables the events, which is faster",
  }),
  friction: field.f32(1, { range: [0, 1] }),
  bounce: field.f32(0, { range: [0, 1] }),
  mass: field.f32(1, { header: "Rigid body" }),
  gravityScale: field.f32(1),
  linearDamp: field.f32(0),
  angularDamp: field.f32(0),
  lockRotation: field.bool(false),
  continuous: field.bool(false, { tooltip: "Enables continuous collision detection, which prevents tunnelling" }),
};

const options = { category: "Physics", enableable: true };

/** A body or an area in `PhysicsServer3D`, at the entity's transform. */
export const Body3D = component(
  "Body3D",
  {
    kind,
    shape: field.enum(["sphere", "box", "capsule", "cylinder", "resource"], "sphere", { header: "Shape" }),
    radius: field.f32(0.5, { tooltip: "The radius of a sphere, a capsule or a cylinder" }),
    height: field.f32(2, { tooltip: "The total height of a capsule or a cylinder" }),
    size: field.vec3({ x: 1, y: 1, z: 1 }, { tooltip: "The size of a box" }),
    resource: field.resource("", { tooltip: "A Shape3D" }),
    offset: field.vec3({}, { tooltip: "The shape's centre relative to the entity" }),
    ...commonFields,
  },
  options,
);

/** A body or an area in `PhysicsServer2D`, at the entity's x, y and rotation about z. */
export const Body2D = component(
  "Body2D",
  {
    kind,
    shape: field.enum(["circle", "rectangle", "capsule", "resource"], "circle", { header: "Shape" }),
    radius: field.f32(10, { tooltip: "The radius of a circle or a capsule" }),
    height: field.f32(30, { tooltip: "The total height of a capsule" }),
    size: field.vec2({ x: 20, y: 20 }, { tooltip: "The size of a rectangle" }),
    resource: field.resource("", { tooltip: "A Shape2D" }),
    offset: field.vec2({}, { tooltip: "The shape's centre relative to the entity" }),
    ...commonFields,
  },
  options,
);

/** A rigid body's velocities in world space, readable and writable. It is added to rigid bodies automatically. */
export const BodyMotion = component(
  "BodyMotion",
  {
    linear: field.vec3({}, { tooltip: "Units per second" }),
    angular: field.vec3({}, { tooltip: "Radians per second; 2D uses only z" }),
  },
  { category: "Physics", replicated: true },
);

/**
 * `other` is null if the other collider is not an entity. `nodeId` is the instance id of its node, or 0 without one.
 */
const pairFields = { entity: field.entity(), other: field.entity(), nodeId: field.f64() };

/** Sent on first contact, by each body with `maxContacts` above 0. `normal` points from `other` to `entity`. */
export const ContactBegan = event("ContactBegan", { ...pairFields, point: field.vec3(), normal: field.vec3() });
/** Sent when two bodies separate, or when either is removed. */
export const ContactEnded = event("ContactEnded", pairFields);
/** Sent when a body or an area enters the area `entity`. */
export const AreaEntered = event("AreaEntered", pairFields);
/** Sent when a body or an area leaves the area `entity`. */
export const AreaExited = event("AreaExited", pairFields);

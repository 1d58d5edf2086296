import { Engine } from "godot";
import { Velocity, component, field, hotReload, loadWorld, saveWorld, write } from "godotecs";
import {
  activeWorld,
  fromTransform2D,
  fromTransform3D,
  plainCallable,
  toTransform2D,
  toTransform3D,
} from "godotecs/godot";

const exposeFunction = (name, callback) => Engine.set_meta(name, plainCallable(callback));

exposeFunction("to_3d", (pos, rot, scale) => toTransform3D({ pos, rot, scale }));
exposeFunction("round_trip_3d", (transform) => toTransform3D(fromTransform3D(transform)));
exposeFunction("round_trip_2d", (transform) => toTransform2D(fromTransform2D(transform)));
exposeFunction("filter_by_velocity", (node) => node.setQuery(write(Velocity)));

let saved;
exposeFunction("save", () => void (saved = saveWorld(activeWorld())));
exposeFunction("load", () => void loadWorld(saved, activeWorld()));

let Paint;
exposeFunction("define_paint", (hasGloss) =>
  hotReload(() => void (Paint = component("Paint", { ...(hasGloss && { gloss: field.f64() }), value: field.color() }))),
);
exposeFunction("filter_by_paint", (node) => node.setQuery(Paint));

import { LocalTransform, Velocity } from "godotecs";
import { activeWorld } from "godotecs/godot";

activeWorld().createMany(Number(process.env.ENTITIES), LocalTransform, Velocity({ value: { x: 1 } }));

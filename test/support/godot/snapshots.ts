import { Engine } from "godot";
import { activeWorld, plainCallable } from "godotecs/godot";

let snapshot;
const take = () => void (snapshot = activeWorld().snapshot(snapshot));
Engine.set_meta("snapshot", plainCallable(take));
const restore = () => activeWorld().restore(snapshot);
Engine.set_meta("restore", plainCallable(restore));

import { Engine, Node } from "godot";
import { plainCallable, registerNodeClass, scripted } from "godotecs/godot";
import { Bell } from "./bell.ts";

class Faulty extends scripted(Node) {
  _process() {
    throw new Error(`Frame ${Engine.get_process_frames()} went wrong.`);
  }
}
registerNodeClass("Faulty", Faulty);

class Options extends scripted(Node) {
  append(list) {
    list.push_back(1);
  }

  find() {
    throw new Error("Nothing was found.");
  }
}
registerNodeClass("Options", Options, { raw: ["append"], fallbacks: { find: () => -1 } });

Engine.set_meta(
  "is_bell",
  plainCallable((node) => node instanceof Bell),
);
Engine.set_meta(
  "make_bell",
  plainCallable(() => new Bell()),
);

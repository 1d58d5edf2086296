// The entry point through which GDScript loads the runtime bundle on a GodotJS engine.
exports.default = class EcsEntry extends require("godot").Node {
  start() {
    return require("../bin/runtime.js").start();
  }
};

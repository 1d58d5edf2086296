import { Node3D } from "godot";
import { asFloat, registerNodeClass, scripted } from "godotecs/godot";

export class Bell extends scripted(Node3D) {
  readonly calls = new Set<string>();

  _ready(): void {
    this.calls.add("ready");
  }

  _process(delta: number): void {
    if (delta > 0) this.calls.add("process");
  }

  _physics_process(delta: number): void {
    if (delta > 0) this.calls.add("physics");
  }

  _exit_tree(): void {
    this.calls.add("exit");
  }

  ringTwice(times: number): number {
    this.emit_signal("rang", times * 2);
    return times * 2;
  }

  describe(extra: object): object {
    return { ...extra, pitch: asFloat(this.get("pitch") as number), at: this.position, calls: [...this.calls] };
  }

  crack(): never {
    throw new Error("The bell cracked.");
  }
}
registerNodeClass("Bell", Bell);

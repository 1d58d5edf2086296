// Classes, singletons, signals and callables, as both runtimes have them.
import {
  Callable,
  Engine,
  Error as GError,
  FileAccess,
  Input,
  Key,
  Node,
  Node3D,
  OS,
  Resource,
  Signal,
  Timer,
  Vector3,
  is_instance_valid,
  lerp,
} from "godot";
import { plainCallable, toGodot, toPlain } from "godotecs/godot";
import { equal, suite, throws, tree } from "./checks.ts";

suite({
  "a class has its own and its inherited methods and properties"() {
    const node = new Node3D();
    node.set_name("Thing");
    node.position = new Vector3(1, 2, 3);
    node.translate(new Vector3(1, 0, 0));
    equal([node.get_name(), node.position.x, node.get_class(), node instanceof Node], ["Thing", 2, "Node3D", true]);
    node.free();
  },
  "an object has one wrapper"() {
    const [parent, child] = [new Node(), new Timer()];
    child.set_name("Child");
    parent.add_child(child);
    equal([parent.get_node("Child") === child, child.get_parent() === parent, parent.get_parent()], [true, true, null]);
    equal(Engine.get_singleton("OS") === OS, true);
    parent.free();
  },
  "a RefCounted lives while JavaScript holds it"() {
    const resource = new Resource();
    resource.resource_name = "kept";
    equal([is_instance_valid(resource), resource.duplicate().resource_name], [true, "kept"]);
  },
  "a freed object throws"() {
    const [parent, child] = [new Node(), new Node()];
    parent.add_child(child);
    equal(is_instance_valid(child), true);
    parent.free();
    equal(is_instance_valid(child), false);
    throws(() => child.get_name(), /./);
  },
  "statics, constants, enums and global functions are exposed"() {
    equal(FileAccess.file_exists("res://project.godot"), true);
    equal([Node.NOTIFICATION_READY, Node.ProcessMode.PROCESS_MODE_ALWAYS], [13, 3]);
    equal([Input.MouseMode.MOUSE_MODE_CAPTURED, Key.KEY_A, GError.ERR_BUSY], [2, 65, 44]);
    equal(lerp(1.5, 2.5, 0.5), 2);
  },
  "a signal calls a function until it is disconnected"() {
    const node = new Node();
    const receivedClasses = [];
    const onFound = (child) => void receivedClasses.push(child.get_class());
    node.add_user_signal("found");
    const found = new Signal(node, "found");
    found.connect(Callable.create(onFound));
    found.emit(node);
    found.disconnect(Callable.create(onFound));
    node.emit_signal("found", node);
    equal(receivedClasses, ["Node"]);
    node.free();
  },
  "a Callable with an owner gets it as this"() {
    const node = new Node();
    const isOwner = Callable.create(node, function (expected) {
      return this === expected;
    });
    equal([isOwner.call(node), Callable.create(node, "get_class").call()], [true, "Node"]);
    node.free();
  },
  "calls nest"() {
    const sum = plainCallable((n, list) => (n === 0 ? list : toPlain(sum.call(n - 1, toGodot([...list, n])))));
    equal(toPlain(sum.call(4, toGodot([]))), [4, 3, 2, 1]);
    equal(plainCallable((...all) => all.join("")).call(1, 2, 3, 4, 5, 6, 7, 8, 9), "123456789");
  },
  async "a signal can be awaited"() {
    const before = Engine.get_process_frames();
    await tree().process_frame.as_promise();
    await tree().process_frame.as_promise();
    equal(Engine.get_process_frames() > before, true);
  },
});

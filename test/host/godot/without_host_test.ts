// The GodotJS half of platform.ts uses only the `godot` module, so a second copy of it can run on the host too.
import { GArray, PackedByteArray, PackedVector3Array, var_to_str } from "godot";
import { equal, suite } from "./checks.ts";

const host = globalThis.godotecsHost;
delete globalThis.godotecsHost;
const { platform } = require("../../../src/interop/godot/platform.ts");
const { asFloat, plainCallable, toGodot, toPlain } = require("../../../src/interop/godot/convert.ts");
const { fillPacked, readPacked } = require("../../../src/interop/godot/packed.ts");
const { reportError } = require("../../../src/runtime/godot/report.ts");
globalThis.godotecsHost = host;

suite({
  "the GodotJS implementation is selected"() {
    equal(platform.name, "godotjs");
  },
  "plain data and floats are converted"() {
    const data = toGodot([2, asFloat(2), { a: asFloat(3), b: [null] }]);
    equal(var_to_str(data).replace(/\s/g, ""), '[2,2.0,{"a":3.0,"b":[null]}]');
    equal(toPlain(data), [2, 2, { a: 3, b: [null] }]);
    equal([...toPlain(toGodot(new Map([[1, 2]])))], [[1, 2]]);
  },
  "packed arrays are copied in and out"() {
    const array = fillPacked(new PackedVector3Array(), 3, (view) => view.fill(9));
    fillPacked(array, 1, (view) => view.set([1, 2, 3]));
    equal([array.size(), array.get(0).y, readPacked(array, (view) => [...view])], [1, 2, [1, 2, 3]]);
    equal(fillPacked(new PackedByteArray(), 1, (view) => view.fill(7)).get(0), 7);
  },
  "a callable takes plain data, and survives an error"() {
    platform.onError(reportError);
    equal(plainCallable((list) => Array.isArray(list)).call(GArray.create([1])), true);
    const fails = () => {
      throw new Error("Caught");
    };
    equal(toPlain(plainCallable(fails, { fallback: () => [0] }).call()), [0]);
  },
});

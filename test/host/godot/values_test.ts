// Every Variant type crosses in both directions. The engine's own text form of a value is the reference.
import * as godot from "godot";
import { World, objectComponent, saveWorld } from "godotecs";
import { asFloat, fillPacked, readPacked, runtimeName, toGodot, toPlain } from "godotecs/godot";
import { equal, suite, throws } from "./checks.ts";

const { Vector2, Vector2i, Vector3, Basis, Transform3D, Color, GArray, GDictionary, var_to_str, str_to_var } = godot;

const SAMPLES = {
  "Vector2(1.5, -2)": (v) => new Vector2(v.x, v.y),
  "Vector2i(-1, 2147483647)": (v) => new Vector2i(v.x, v.y),
  "Vector3(1, 2, 3)": (v) => new Vector3(v.x, v.y, v.z),
  "Vector3i(1, -2, 3)": (v) => new godot.Vector3i(v.x, v.y, v.z),
  "Vector4(1, 2, 3, 4)": (v) => new godot.Vector4(v.x, v.y, v.z, v.w),
  "Vector4i(1, 2, 3, 4)": (v) => new godot.Vector4i(v.x, v.y, v.z, v.w),
  "Quaternion(1, 2, 3, 4)": (v) => new godot.Quaternion(v.x, v.y, v.z, v.w),
  "Color(0.25, 0.5, 0.75, 1)": (v) => new Color(v.r, v.g, v.b),
  "Rect2(1, 2, 3, 4)": (v) => new godot.Rect2(v.position.x, v.position.y, v.size.x, v.size.y),
  "Rect2i(1, 2, 3, 4)": (v) => new godot.Rect2i(v.position, v.size),
  "AABB(1, 2, 3, 4, 5, 6)": (v) => new godot.AABB(v.position, v.size),
  "Plane(1, 2, 3, 4)": (v) => new godot.Plane(v.x, v.normal.y, v.z, v.d),
  "Transform2D(1, 2, 3, 4, 5, 6)": (v) => new godot.Transform2D(v.x, v.y, v.origin),
  "Basis(1, 2, 3, 4, 5, 6, 7, 8, 9)": (v) => new Basis(v.x, v.y, v.z),
  "Transform3D(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12)": (v) =>
    new Transform3D(v.basis.x, v.basis.y, v.basis.z, v.origin),
  "Projection(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16)": (v) => new godot.Projection(v.x, v.y, v.z, v.w),
  'NodePath("a/b:c")': (v) => new godot.NodePath(v),
  'PackedStringArray("a", "b")': (v) => v.duplicate(),
};

const PACKED = [
  [godot.PackedByteArray, 1, "PackedByteArray(1, 2)"],
  [godot.PackedInt32Array, 1, "PackedInt32Array(1, 2)"],
  [godot.PackedFloat32Array, 1, "PackedFloat32Array(1, 2)"],
  [godot.PackedFloat64Array, 1, "PackedFloat64Array(1, 2)"],
  [godot.PackedVector2Array, 2, "PackedVector2Array(1, 2, 3, 4)"],
  [godot.PackedVector3Array, 3, "PackedVector3Array(1, 2, 3, 4, 5, 6)"],
  [godot.PackedColorArray, 4, "PackedColorArray(1, 2, 3, 4, 5, 6, 7, 8)"],
];

// GodotJS cannot convert this type.
if (runtimeName === "host") PACKED.push([godot.PackedVector4Array, 4, "PackedVector4Array(1, 2, 3, 4, 5, 6, 7, 8)"]);

const echo = (value) => GArray.create([value]).get(0);

suite({
  "each value type is read, rebuilt from its fields and passed back to the engine"() {
    for (const [text, rebuild] of Object.entries(SAMPLES)) equal(var_to_str(rebuild(str_to_var(text))), text);
  },
  "a basis exposes its columns"() {
    const basis = str_to_var("Basis(1, 2, 3, 4, 5, 6, 7, 8, 9)");
    equal([basis.x.x, basis.x.y, basis.x.z], [1, 4, 7]);
    equal(Basis.MULTIPLY(basis, new Vector3(0, 1, 0)).z, basis.y.z);
  },
  "numbers, booleans and strings keep their values"() {
    const values = [0, -1, 2 ** 31, -(2 ** 31) - 1, 2 ** 53 - 1, 0.1, -Infinity, NaN, true, false, null];
    for (const value of [...values, "", "é 😀", "Aa", "BB", "x😀".repeat(20_000)]) equal(echo(value), value);
    equal(str_to_var('&"name"'), "name");
  },
  "an integer value is an int unless it is marked as a float"() {
    equal(var_to_str(toGodot([2, asFloat(2), { a: asFloat(3) }])).replace(/\s/g, ""), '[2,2.0,{"a":3.0}]');
  },
  "value types have the engine's methods, constants, statics and operators"() {
    equal(new Vector3(3, 4, 0).length(), 5);
    equal(Vector3.UP.y, 1);
    equal(Vector3.ADD(Vector3.ONE, Vector3.UP).y, 2);
    equal(Vector3.EQUAL(new Vector3(), Vector3.ZERO), true);
    equal(Vector3.Axis.AXIS_Z, 2);
    equal(Color.from_hsv(0, 1, 1).r, 1);
    equal(new Vector2i(new Vector2(1.9, 2)).x, 1);
    const color = new Color(0, 0, 0);
    color.r8 = 255;
    equal(color.r, 1);
  },
  "an RID identifies the same resource after a round trip"() {
    const mesh = new godot.BoxMesh();
    equal(echo(mesh.get_rid()).get_id(), mesh.get_rid().get_id());
    equal([mesh.get_rid().is_valid(), new godot.RID().is_valid()], [true, false]);
  },
  "arrays and dictionaries are shared, not copied"() {
    const inner = GArray.create([1]);
    const outer = GDictionary.create({ inner });
    inner.push_back("two");
    outer.set_keyed("n", 3);
    equal(toPlain(outer), { inner: [1, "two"], n: 3 });
    equal(
      [...outer].map(({ key }) => key),
      ["inner", "n"],
    );
    equal([...inner], [1, "two"]);
  },
  "a dictionary with other keys is a Map, and no key reaches a prototype"() {
    equal(
      [
        ...toPlain(
          toGodot(
            new Map([
              ["a", 1],
              [2, [3]],
            ]),
          ),
        ),
      ],
      [
        ["a", 1],
        [2, [3]],
      ],
    );
    const plain = toPlain(str_to_var('{"__proto__": {"admin": true}}'));
    equal([Object.keys(plain), plain.admin], [["__proto__"], undefined]);
  },
  "random plain data survives the round trip"() {
    let seed = 7;
    const next = (below) => (seed = (seed * 48271) % 2147483647) % below;
    const many = (make) => Array.from({ length: next(5) }, make);
    const text = () => many(() => ["a", "é", "😀", " "][next(4)]).join("");
    const value = (depth) =>
      [
        () => next(2e9) - 1e9,
        () => next(1e6) / 7,
        text,
        () => [null, true, false][next(3)],
        () => many(() => value(depth + 1)),
        () => Object.fromEntries(many(() => [text(), value(depth + 1)])),
      ][next(depth < 4 ? 6 : 4)]();
    for (let round = 0; round < 500; round++) {
      const data = value(0);
      equal(toPlain(toGodot(data)), data);
    }
  },
  "packed arrays are filled and read as typed arrays"() {
    for (const [Type, width, text] of PACKED) {
      const numbers = Array.from({ length: 2 * width }, (_, index) => index + 1);
      const array = fillPacked(new Type(), 2, (view) => view.set(numbers));
      equal([array.size(), Object.is(Type, godot.PackedByteArray) || var_to_str(array) === text], [2, true]);
      equal(
        readPacked(array, (view) => [...view]),
        numbers,
      );
      equal(
        readPacked(
          fillPacked(array, 0, () => {}),
          (view) => view.length,
        ),
        0,
      );
    }
    equal(fillPacked(new godot.PackedInt64Array(), 1, (view) => (view[0] = 5n)).get(0), 5);
    equal([...new Uint8Array(new godot.PackedByteArray(Uint8Array.of(7, 8).buffer).to_array_buffer())], [7, 8]);
    throws(() => fillPacked(new godot.PackedFloat32Array(), NaN, () => {}), /E213/);
    throws(() => readPacked(new godot.PackedStringArray(), () => {}), /E213/);
  },
  "refilling an array does not modify the engine's copy"() {
    const multimesh = new godot.MultiMesh();
    multimesh.transform_format = godot.MultiMesh.TransformFormat.TRANSFORM_3D;
    multimesh.instance_count = 2;
    const buffer = fillPacked(new godot.PackedFloat32Array(), 24, (view) => view.fill(1));
    multimesh.buffer = buffer;
    const copy = buffer.duplicate();
    fillPacked(buffer, 24, (view) => view.fill(2));
    equal([multimesh.buffer.get(23), copy.get(23), buffer.get(23)], [1, 1, 2]);
  },

  "an engine container in an object component is copied only by clone"() {
    for (const name of ["GArray", "GDictionary", "PackedByteArray", "PackedVector3Array"]) {
      const world = new World();
      const create = () => ({ items: new godot[name](), offset: new Vector3(1, 2, 3) });
      const Plain = objectComponent(`values.Plain${name}`, create);
      const entity = world.create(Plain);
      throws(() => world.instantiate(entity), /native state/);
      throws(() => world.snapshot(), /native state/);
      throws(() => saveWorld(world), /Cannot save/);
      const Cloned = objectComponent(`values.Cloned${name}`, create, {
        clone: ({ items }) => ({ items: items.duplicate() }),
      });
      equal([world.get(world.instantiate(world.create(Cloned)), Cloned).items.size(), world.count()], [0, 3]);
      world.dispose();
    }
  },

  "a vector in an object component is copied"() {
    const world = new World();
    const Aim = objectComponent("values.Aim", () => ({ offset: new Vector3(3, 4, 0) }));
    const entity = world.create(Aim);
    const copy = world.get(world.instantiate(entity), Aim);
    world.get(entity, Aim).offset.x = 0;
    equal(copy.offset.length(), 5);
    world.dispose();
  },
});

import { expect, test } from "vitest";
import { findDefinitionCalls } from "../../../src/editor/inspector/gdscript-definitions.ts";

const findArguments = (source) => findDefinitionCalls(source).map((call) => call.arguments.replaceAll(" ", ""));

test.each([
  ['Ecs.define_component("A")', '"A"'],
  [
    '\uFEFFEcs.define_component(\r\n\t"A", # a (note\r\n\t{"x": -1.5e-3, "s": "#)"},\r\n)',
    '"A",{"x":-1.5e-3,"s":"#)"},',
  ],
  [
    "ecs.define_shared_component(&'A', {up = Vector3.UP, tint = Color(1, 0, 0)})",
    "&'A',{up=Vector3.UP,tint=Color(1,0,0)}",
  ],
  ['const größe = 2\nEcs.define_component(ÉLAN, {速度 = größe, "𠮷": Ж})', 'ÉLAN,{速度=größe,"𠮷":Ж}'],
  ['const limit = 2\nEcs.define_component(NAME, {"x": limit})', 'NAME,{"x":limit}'],
  [
    'Ecs.define_component("A", {"migrate": 1}, {"migrate": upgrade.bind(1, 2), "version": 2})',
    '"A",{"migrate":1},{"version":2}',
  ],
])("a definition is found in %j", (source, args) => expect(findArguments(source)).toEqual([args]));

test.each([
  '# Ecs.define_component("A")',
  'var help = """\nEcs.define_component("A")\n"""',
  "func define_component(name):",
  'Ecs.define_component("A", defaults)',
  'Ecs.define_component("A", {"x": OS.get_name()})',
  'Ecs.define_component("A", {"x": élan})',
  'Ecs.define_component("A", {"x": 速度})',
  'var Fields = {}\nEcs.define_component("A", Fields)',
  'Ecs.define_component("A", {',
])("no definition is found in %j", (source) => expect(findArguments(source)).toEqual([]));

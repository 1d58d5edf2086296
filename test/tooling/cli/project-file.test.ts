import { expect, test } from "vitest";
import { ProjectFile } from "../../../src/tooling/cli/project-file.ts";

const CLEAN = `; Engine configuration file.
;   param=value ; assign values to parameters

config_version=5

[application]

config/name="Caf\\u00e9; \\"one\\""
config/description="Two lines:
[autoload]
Ecs=1"

[autoload]

Music="*res://music.gd"

[input]

jump={
"deadzone": 0.5,
"events": [Object(InputEventKey,"keycode":0)
, Object(InputEventKey,"keycode":1)
]
}
"move left"={}
`;

test.each(
  Object.entries({
    clean: CLEAN,
    "Windows line ends": CLEAN.replaceAll("\n", "\r\n"),
    "a byte order mark": `\ufeff${CLEAN}`,
    "no last line end": CLEAN.trimEnd(),
    "no blank lines": CLEAN.replaceAll("\n\n", "\n"),
    "spaces and comments": CLEAN.replace(/^(Music|config_version)=(.*)/gm, '  $1 = $2\t; a "note'),
    "a section twice": `${CLEAN}[autoload]\n`,
  }),
)("project.godot with %s is parsed identically, and an edit only adds to it", (_, text) => {
  const file = new ProjectFile(text);
  expect(file.getRaw("config_version")).toBe("5");
  expect(file.getStrings("application/config/name")).toEqual(['Café; "one"']);
  expect(file.getRaw("autoload/Ecs")).toBeUndefined();
  expect(file.getRaw("input/move left")).toBe("{}");

  file.setString("autoload/Ecs", 'a"b\\c');
  file.setStrings("editor_plugins/enabled", ["x", "y"]);
  const saved = new ProjectFile(file.text);
  expect(["autoload/Ecs", "autoload/Music", "editor_plugins/enabled"].map((name) => saved.getStrings(name))).toEqual([
    ['a"b\\c'],
    ["*res://music.gd"],
    ["x", "y"],
  ]);
  expect(file.text.replace(/\r?\nEcs="a.*/, "").startsWith(text)).toBe(true);
});

test.each(["a=1\n<<<<<<< HEAD\n", 'a=1\nb="open\n', "a=1\nb=[1,\n", "a=1\n[open\n"])(
  "a syntax error is reported with its line: %j",
  (text) => {
    expect(() => new ProjectFile(text)).toThrow("E151: project.godot:2:");
  },
);

// Checks for test suites that are written in TypeScript. They use nothing that GodotJS lacks.
import { Engine } from "godot";
import { plainCallable, toGodot } from "godotecs/godot";

export const tree = () => Engine.get_main_loop();

const text = (value) =>
  JSON.stringify(value, (_, part) =>
    part === undefined || (typeof part === "number" && !Number.isFinite(part)) ? `<${part}>` : part,
  );

export function equal(actual, expected) {
  if (text(actual) !== text(expected)) throw new Error(`Expected ${text(expected)}, got ${text(actual)}`);
}

export function throws(fn, pattern) {
  let message = "no error";
  try {
    fn();
  } catch (error) {
    if (pattern.test((message = error.message))) return;
  }
  throw new Error(`Expected an error like ${pattern}, got ${message}`);
}

/** Offers `tests` to typescript_suite.gd, which runs them one by one. */
export function suite(tests) {
  const run = (name, done) =>
    (async () => tests[name]())().then(
      () => done.call(""),
      (error) => done.call(`${name}: ${error.message}`),
    );
  Engine.set_meta("test_names", toGodot(Object.keys(tests)));
  Engine.set_meta("run_test", plainCallable(run));
}

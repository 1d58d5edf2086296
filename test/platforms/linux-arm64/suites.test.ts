import { registerEngineSuites } from "../suites.ts";
import { runArm64Godot } from "./engine.ts";

// Emulation is slow, so only the suites that exercise the host, threads and the binary formats run.
registerEngineSuites(runArm64Godot, (path) =>
  /^test\/(host|jobs|serialization)\/|\/(entities|queries)_test/.test(path),
);

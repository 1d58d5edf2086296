import "../../../support/godot/snapshots.ts";
import "./manual-step.ts";

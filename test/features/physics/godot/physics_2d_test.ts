import "../../../support/godot/snapshots.ts";

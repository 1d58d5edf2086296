import { World } from "godotecs";
import { expect, onTestFinished } from "vitest";

/** A world that is disposed when the test ends. */
export function createTestWorld(options?) {
  const world = new World(options);
  onTestFinished(() => world.dispose());
  return world;
}

/** Expects an error with this code, whose message has all of `fragments`. */
export function expectErrorCode(action, code, ...fragments) {
  let thrown;
  try {
    action();
  } catch (error) {
    thrown = error;
  }
  expect(thrown?.code, thrown?.stack ?? "nothing was thrown").toBe(code);
  for (const fragment of fragments) expect(thrown.message).toContain(fragment);
  return thrown;
}

export const sortAscending = (numbers) => [...numbers].sort((a, b) => a - b);

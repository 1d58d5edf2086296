import { beforeAll, describe, expect, test } from "vitest";
import { findFreePort } from "../support/free-port.ts";
import { createHordeProject, playHorde } from "./horde.ts";

const SOUND = { pop: 0, blast: 1, hurt: 2, chime: 3 };

let project;
beforeAll(async () => {
  project = await createHordeProject();
});

describe("single-player", () => {
  let game;
  beforeAll(async () => {
    game = await playHorde(project, "alone", ["--fixed-fps", "60", "--", "--play"]);
  });

  test("a full game reports no error and leaks no entity", () => {
    expect([game.errors, game.ghouls, game.remaining_entity_count]).toEqual([[], 30_000, 0]);
  });

  test("the authored wall stops the hero", () => {
    expect(game.at_wall).toEqual([0, -10]);
  });

  test("kills reach the score, the HUD and the signal", () => {
    expect(game.kills).toBeGreaterThan(200);
    expect(Number(game.hud.match(/^[\d,]+(?= slain)/)[0].replace(",", ""))).toBeGreaterThanOrEqual(game.kills);
    expect(game.signal_totals.deaths).toBeGreaterThanOrEqual(game.kills_after_load);
  });

  test("every sound is played", () => {
    expect(game.sounds.toSorted()).toEqual(Object.values(SOUND));
  });

  test("a load restores the saved world, and the game continues", () => {
    const { saved, later, loaded } = game.save;
    expect(later[1]).toBeGreaterThan(saved[1]);
    expect(loaded).toEqual(saved);
    expect(game.kills_after_load).toBeGreaterThan(saved[1]);
  });

  test("a brute follows a path around the wall, at ground level", () => {
    const pointsAtWall = game.brute_path.filter(([, , z]) => Math.abs(z + 12) < 0.5);
    expect(pointsAtWall.length).toBeGreaterThan(0);
    for (const [x] of pointsAtWall) expect(Math.abs(x)).toBeGreaterThan(6.7);
    for (const [, y] of game.brute_path) expect(y).toBeCloseTo(0);
    expect(game.brute_path.at(-1)[2]).toBeCloseTo(-6, 0);
  });

  test("a bite hurts, and an ember heals", () => {
    expect(game.health.bitten).toBeLessThan(50);
    expect(game.signal_totals.damage).toBeGreaterThan(10);
    expect(game.health.healed).toBeGreaterThan(game.health.bitten + 25);
  });

  test("a dead hero respawns in a new run", () => {
    expect([game.banner, game.kills_after_respawn]).toEqual([expect.stringContaining("Press R"), 0]);
  });
});

test("two clients of a dedicated server match its state within their areas of interest", async () => {
  const sharedArguments = ["--address", "127.0.0.1", "--port", String(await findFreePort()), "--ghouls", "3000"];
  const [server, ...players] = await Promise.all([
    playHorde(project, "server", ["--", "--server", ...sharedArguments]),
    ...["left", "right"].map((DIRECTION) =>
      playHorde(project, "client", ["--", "--join", ...sharedArguments], { env: { DIRECTION } }),
    ),
  ]);
  expect([server, ...players].flatMap(({ errors }) => errors)).toEqual([]);
  expect(server.dropped).toBe(0);
  expect(players.map(({ predicted }) => Math.sign(predicted))).toEqual([-1, 1]);

  const getDistance = ([x, z], [otherX, otherZ]) => Math.hypot(x - otherX, z - otherZ);
  for (const { view, hero, sounds } of players) {
    expect(view.kills).toBe(server.view.kills);
    expect(sounds).toEqual(expect.arrayContaining([SOUND.pop, SOUND.blast]));
    expect(Object.keys(view.Hero)).toEqual(Object.keys(server.view.Hero));
    for (const kind of ["Hero", "Ghoul"]) {
      for (const [id, position] of Object.entries(view[kind]))
        expect(getDistance(position, server.view[kind][id])).toBeLessThan(0.01);
    }
    const getGhoulsWithin = (radius) =>
      Object.keys(server.view.Ghoul).filter(
        (id) => getDistance(server.view.Ghoul[id], server.view.Hero[hero]) < radius,
      );
    expect(getGhoulsWithin(41).length).toBeGreaterThan(300);
    expect(getGhoulsWithin(41).filter((id) => !view.Ghoul[id])).toEqual([]);
    expect(Object.keys(view.Ghoul).length).toBeLessThanOrEqual(getGhoulsWithin(50).length);
  }
});

import { describe, expect, test } from "vitest";
import { vectorizeThresholds } from "../../../../src/core/query/inlined/plan.ts";
import { loadProgram, runAndObserve, createPopulatedWorld, serialize } from "./programs.ts";

Object.assign(vectorizeThresholds, { minRows: 0, minRowsPerMember: 0, warmUpRows: 0 });

/** The outcome of the program's query loops, or "foreign" if its inlined code never runs on a query. */
type Outcome = "simd" | "inlined" | "unchanged" | "foreign";

function testEquivalence(outcome: Outcome, cases: Record<string, string>) {
  test.each(Object.entries(cases))("%s", async (_, body) => {
    const [plain, inlined] = [loadProgram(body, false), loadProgram(body, true)];
    const expected = await runAndObserve(plain.main, createPopulatedWorld(40));
    expect(String(expected.result)).not.toMatch(body.includes("/* throws */") ? /^(?!threw)/ : /^threw/);
    expect(serialize(await runAndObserve(inlined.main, createPopulatedWorld(40)))).toBe(serialize(expected));
    expect(inlined.changed).toBe(outcome !== "unchanged");
    const outcomes = new Set(inlined.outcomes().map((loop) => loop.outcome));
    expect([...outcomes], serialize(inlined.outcomes())).toEqual(/simd|inlined/.test(outcome) ? [outcome] : []);
  });
}

describe("a loop of pure arithmetic is vectorized", () => {
  testEquivalence("simd", {
    "with captured variables": `let dt = 0.1; for (const n of [1, 2]) { q.forEach((b, p) => { b.pos.x += p.value.x * dt * n; }); dt *= 3; }`,
    "with an expression for a body": `q.forEach((b) => (b.mass /= 3));`,
    "with return": `q.forEach((b) => { if (b.hits % 2) return; if (b.alive) return b.tilt--; b.mass = -b.mass })`,
    "over rows, with continue": `for (const [b, p] of q.rows()) { if (p.gain < 0) continue; b.pos.y *= p.gain; }`,
    "over a view": `world.query(view({ b: write(Body), p: Push })).forEach((v, e) => { v.b.mass = v.p.gain + e; });`,
    "over a destructured view": `world.query(view({ b: write(Body), p: Push })).forEach(({ b, p }) => { b.mass = p.gain; });`,
    "with aliases": `q.forEach((b, { value }) => { const at = b.pos, { x, y: up } = value, old = at.x; at.x = x + up; at.y = old; });`,
    "with members of plain objects and of this": `const config = { wind: { x: 0.3 } }; new (class { k = 2; run() { q.forEach((b) => { b.pos.x += config.wind.x * this.k; }); } })().run();`,
    "with a system's state": `world.addSystem(system("loops.S", { onUpdate(state) { q.forEach((b) => { b.mass += state.delta + state.tick; }); } })); world.update(0.1);`,
    "with booleans and enums": `q.forEach((b) => { if (b.mode === "run" && !b.alive) b.mode = "fly"; b.alive = b.mass > 0; });`,
    "with casts": `q!.forEach(<T,>(b: any, p?: T): void => { (b.pos as any).x! += (p as any)!.gain; b.slots[1] = b["mass"]; });`,
    "with a shadowed parameter": `q.forEach((b) => { b.mass = 1; { const b = 2; } b.hits++; });`,
    "that marks every writable column as changed": `world.query(write(Body), write(Push)).forEach((b) => { if (b.mass > 99) b.mass = 0; });`,
  });
});

describe("an inlined loop preserves its semantics", () => {
  testEquivalence("inlined", {
    "return continues with the next entity": `q.forEach((b) => { for (;;) { if (b.hits % 2) return log("odd"), 1; break } log(b.hits) });`,
    "return runs finally": `q.forEach((b) => { out: try { return log(b.mass) } finally { if (b.alive) break out } log("on") });`,
    "a captured variable is written": `let sum = 0; q.forEach((b) => { sum += b.pos.x; b.mass = sum; }); return sum;`,
    "a captured variable is changed by a call": `let k = 1; const next = () => k++; q.forEach((b) => { next(); b.mass = k; });`,
    "closures keep their own entity": `const later = []; q.forEach((b, p, e) => { const { mass } = b; later.push(() => [e, mass]); }); return later.map((f) => f());`,
    "a closure sees the current row": `q.forEach((b) => { const read = () => b.pos.x; b.pos.x++; log(read()); });`,
    "a component escapes": `const incrementX = (v) => v.x++; q.forEach((b) => { incrementX(b.pos); log(b.pos.x, { ...b.pos }); });`,
    "a retained component throws after the loop": `/* throws */ let retained; q.forEach((b) => { b.mass++; retained = b; }); retained.mass;`,
    "a retained vector throws after the loop": `/* throws */ let retained; q.forEach((b) => { const at = b.pos; at.x++; retained = at; }); retained.x;`,
    "shadowed names": `const b = { mass: 7 }; q.forEach((b, p) => { log(b.mass); for (const b of [{ mass: 1 }]) log(b.mass); try { throw { gain: 2 } } catch (p) { log(p.gain) } switch (b.hits) { case 3: const b = { hits: 9 }; log(b.hits) } });`,
    "a shadowed Math": `const Math = { abs: (x) => x + 1 }; q.forEach((b) => { b.mass = Math.abs(b.mass); });`,
    "a parameter is assigned": `q.forEach((b, p, e) => { log(b.mass); b = { mass: 3 }; e++; log(b.mass, e, p.gain); });`,
    "an alias is assigned": `q.forEach((b, p) => { let v = b.pos; if (b.alive) v = p.value; log(v.x); });`,
    "a name is used before its declaration": `/* throws */ q.forEach((b) => { b.mass = 1; at.x = 2; const at = b.pos; });`,
    "this in a function": `q.forEach(function named(this: unknown, b) { log(this, typeof named, named.length, b.mass); });`,
    "an exception": `/* throws */ q.forEach((b) => { b.mass = 5; if (b.hits === 9) throw new Error("nine"); });`,
    "a write to a read-only term": `/* throws */ q.forEach((b, p) => { b.mass = 1; p.gain = 2; });`,
    "a structural change": `/* throws */ q.forEach((b, p, e) => { b.mass = 1; world.destroy(e); });`,
    "an invalid value for a boolean": `/* throws */ q.forEach((b) => { b.mass = 1; b.alive = 1; });`,
    "an invalid value for an enum": `/* throws */ q.forEach((b) => { b.mass = 1; if (b.hits > 5) b.mode = "swim"; });`,
    "an invalid value for an entity": `/* throws */ q.forEach((b) => { b.target = 0.5; });`,
    "a misspelt field": `/* throws */ q.forEach((b) => { b.mass = b.mas; b.mas = 1; });`,
    "a missing optional": `/* throws */ world.query(write(Body), optional(Extra)).forEach((b, x) => { b.mass = x.bonus; });`,
    "a tested optional": `world.query(write(Body), optional(write(Extra))).forEach((b, x) => { if (x) x.bonus += b.mass; b.tilt = x?.bonus ?? 7; });`,
    "strings, shared and object components": `world.query(write(Body), Team, write(Bag)).forEach((b, team, bag) => { b.label += team.id; bag.items.count += b.label.length; });`,
    "an entire vector is assigned": `q.forEach((b, p) => { b.pos = p.value; b.pos.x++; [b.pos.y, b.pos.z] = [b.pos.z, b.pos.y]; ({ x: b.mass } = p.value); });`,
    "a view's member is replaced": `world.query(view({ b: write(Body) })).forEach((v) => { v.b = { mass: 1 }; v.b.mass++; log(v.b.mass); });`,
    "a pattern mixes fields and vectors": `q.forEach(({ pos, mass, alive }) => { log(pos.x, mass, alive); });`,
    "a nested pattern": `world.query(Body).forEach(({ pos: { x }, slots: [first] }) => log(x, first));`,
    "a captured getter": `let n = 0; const source = { get next() { return n++; } }; q.forEach((b) => { b.mass = source.next; });`,
    "a captured proxy": `let n = 0; const source = new Proxy({ next: 0 }, { get: () => n++ }); q.forEach((b) => { b.mass = source.next; });`,
    "a captured live reference": `const first = world.ref(q.entities()[0], Body); q.forEach((b) => { b.mass = first.mass + 1; });`,
    "a captured lane": `const lane = [...q.chunks()][0].read(Body).mass; q.forEach((b) => { b.mass = lane[0] + 1; });`,
    "a captured string": `const k = "2"; q.forEach((b) => { b.mass = b.hits + k; });`,
    "an object that is coerced to a number": `let n = 0; const k = { valueOf: () => n++ }; q.forEach((b) => { b.mass = k * 2; });`,
    "a variable in its temporal dead zone": `q.forEach((b) => { b.mass = b.hits < 0 ? late : 1; }); const late = 1;`,
    "inexact functions": `q.forEach((b) => { b.mass = Math.sin(b.mass) + b.pos.x ** 2; });`,
    "a write through world.set": `q.forEach((b, p, e) => { const before = b.mass; world.set(e, Body, { mass: 4 }); log(before, b.mass); });`,
    "the same query nested": `q.forEach((a) => { const at = a.pos; q.forEach((b) => { log(at.x - b.pos.x); }); a.hits = log(1) });`,
    "a loop that calls itself": `const recurse = (depth) => q.forEach((b) => { if (depth > 0 && b.hits < 4) recurse(depth - 1); log(depth, b.hits); }); recurse(2);`,
    "one loop over different queries": `for (const it of [q, world.query(Push), world.query(Extra, Body)]) it.forEach((a, b) => log(a.mass, a.gain, b.hits, typeof b));`,
    "the arena grows": `q.forEach((b) => { if (b.hits === 3) { const other = new World(); other.createMany(200000, Body); other.dispose(); } b.mass++; });`,
    "lines with no semicolons": `q.forEach((b) => {\r\n log(1)\r\n b.mass = 2\r\n if (b.alive) b.hits++\r\n else b.tilt--\r\n return\r\n b.mass = 3 // never\r\n })`,
    "names like the compiler's": `const $ecs0_row = 5, $$ecs0_i1 = 6; q.forEach((b) => log(b.mass + $ecs0_row + $$ecs0_i1));`,
    "break, continue and labels": `outer: for (const n of [1, 2]) { rows: for (const [b] of q.rows()) { switch (b.hits) { case 0: break; case 3: continue } for (;;) { if (b.hits === 6) continue rows; if (b.hits === 12 * n) continue outer; break } log(b.hits); if (b.hits === 15) break } log("end") }`,
    "break by label": `rows: for (const [b] of q.rows()) for (const [c] of q.rows()) { if (c.hits > b.hits) break; if (b.hits === 9) break rows; log(c.hits) }`,
    "return from rows": `for (const [, p, e] of (q as any) /* . */ .rows()) if (p.gain > 5) return e`,
    "return from rows inside forEach": `q.forEach((a) => { for (const [b] of q.rows()) if (b.hits > a.hits) return log(b.hits)\n log("last") })`,
    "an exception in rows": `/* throws */ for (const [b] of q.rows()) { b.mass = 0; if (b.hits > 4) null.x; }`,
    "an exception after await in rows": `/* throws */ for (const [b, , e] of q.rows()) { b.mass = 0; await 1; b.pos.q.r; }`,
    "await and yield in rows": `function* each() { for (const [b] of q.rows()) { yield b.hits; b.mass++; } } const [one, two] = [each(), each()]; for (const n of one) log(n, await two.next()); two.return();`,
  });
});

describe("a loop over a receiver that is not a query runs unchanged", () => {
  testEquivalence("foreign", {
    "an array": `const get = () => [{ pos: { x: 1 } }, , { pos: { x: 2 } }]; const list = get(); list.forEach((it, i, all) => { it.pos.x += i + all.length; }); return list;`,
    "a map": `const get = () => new Map([["a", { n: 1 }]]); get().forEach(({ n }, key) => log(n, key.length));`,
    "a forEach that uses what is returned": `const own = { forEach: (f) => [f.length, f({ n: 1 }), f({ n: 0 }), f.call({ k: 3 }, { n: 2 })] }; return [own.forEach((it) => it.n * 2), own.forEach(function (it, i) { if (it.n) return this?.k ?? it.n; })];`,
    "getters run once each, in order": `const it = { get a() { log("a"); return { get b() { log("b"); return 1 }, set b(v) { log(v) } } } }; ({ forEach: (f) => f(it) }).forEach((x) => { x.a.b += x.a.b; const { b } = x.a; });`,
    "an undefined receiver": `/* throws */ const none = undefined; none?.forEach((it) => it.x++); none.forEach((it) => it.x++);`,
    "a receiver that starts a line": `const get = () => [{ all: [[{ n: 1 }]] }]; get().forEach((it, i) => { log(1)\n it.all[i].forEach((x) => log(x.n)); return(it.all[0]).forEach((x) => log(x.n)) });`,
    "a missing member": `/* throws */ const get = () => [{}]; get().forEach((it) => { it.pos.x = 1; });`,
    "another rows()": `const table = { *rows() { try { yield [{ n: 1 }, 2]; yield new Set([{ n: 2 }, 3]); yield [{ n: 9 }] } finally { log("closed") } } }; for (const [a, b] of table.rows()) { log(a.n++, b); if (b === 2) continue; break; }`,
  });
});

describe("a loop that cannot be proved safe is not rewritten", () => {
  testEquivalence("unchanged", {
    "a callback that is passed by name": `const step = (b) => b.mass++; q.forEach(step);`,
    "an optional chain": `const get = (it) => it; get()?.list.forEach((b) => b.mass++); get({ q })?.q.forEach((b) => b.mass++);`,
    var: `q.forEach((b) => { var n; n = (n ?? 0) + 1; b.mass = n; });`,
    arguments: `q.forEach(function (b) { b.mass = arguments.length; });`,
    async: `q.forEach(async (b) => { b.mass++; });`,
    "a default parameter": `q.forEach((b, p, e, k = 2) => { b.mass = k; });`,
    "a rest element": `for (const [b, ...rest] of q.rows()) b.mass = rest.length;`,
    "a row that is not destructured": `for (const row of q.rows()) row[0].mass++;`,
    "a receiver that is statically an array": `const list = [{ n: 1 }]; list.forEach((it) => it.n++); return list;`,
  });
});

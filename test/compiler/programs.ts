// Generates random programs in the job subset, each with a plain JavaScript reference in which all rounding is
// explicit.
import { Random } from "godotecs";

/** `bits` bounds an integer's magnitude, so that the reference is exact in f64. */
interface Expr {
  kind: "int" | "real" | "float" | "double" | "bool";
  job: string;
  ref: string;
  bits?: number;
}
type Code = { job: string; ref: string };

export const INT_FIELDS = ["i8", "u8", "i16", "u16", "i32", "u32"] as const;
export const MODES = ["idle", "walk", "run"] as const;
export const ROUTINES = ["sin", "cos", "tan", "asin", "acos", "atan", "exp", "log", "log2", "cbrt", "tanh"];
export const OUTPUT_WIDTH = 5;
const PARAMETERS = "a, b, o, dt, k, table, out, total, minimum";
const DIVISORS = ["2", "3", "7", "16", "-5", "641", "1000", "1073741824", "2147483647"];
const REALS = ["dt", "0.1", "(-2.5)", "1e-40", "3e38", "Infinity", "NaN", "(-0)"];
const RANK = { bool: 0, int: 0, real: 1, float: 2, double: 3 };
const createIdenticalCode = (code: string): Code => ({ job: code, ref: code });

export function generateProgram(seed: number): Code {
  const rng = new Random(seed);
  const randomBelow = (n: number) => rng.nextUint() % n;
  const pick = <T>(items: readonly T[]): T => items[randomBelow(items.length)];
  const oneOf = <T>(...generators: (() => T)[]): T => pick(generators)();
  let variables: (Expr & { mutable: boolean })[] = [];
  let loops: string[] = [];
  let nextId = 0;

  const createLeaf = (kind: Expr["kind"], code: string, bits?: number): Expr => ({
    kind,
    ...createIdenticalCode(code),
    bits,
  });
  const createExpression = (kind: Expr["kind"], format: (...parts: string[]) => string, ...parts: Code[]): Expr => ({
    kind,
    job: `(${format(...parts.map((part) => part.job))})`,
    ref: `(${format(...parts.map((part) => part.ref))})`,
  });
  const castTo = (kind: Expr["kind"], it: Expr): Expr =>
    kind === "float" ? { ...it, ref: `Math.fround(${it.ref})` } : it;
  const getCommonKind = (...parts: Expr[]) =>
    parts.map((part) => part.kind).reduce((x, y) => (RANK[x] >= RANK[y] ? x : y));
  const toInteger = (it: Expr, bits: number): Expr => ({ ...it, ref: `(${it.ref} + 0)`, bits });
  const limitBits = (it: Expr, bits: number): Expr =>
    it.bits! <= bits ? it : { ...createExpression("int", (x) => `${x} | 0`, it), bits: 32 };
  const roundToF32 = (it: Expr): Expr =>
    it.kind === "float" ? it : createExpression("float", (x) => `Math.fround(${x})`, it);
  const pickVariable = (kind: Expr["kind"], generateFallback: () => Expr): Expr => {
    const candidates = variables.filter((variable) => variable.kind === kind);
    return candidates.length > 0 && randomBelow(2) ? pick(candidates) : generateFallback();
  };
  const generateAnyIndex = () =>
    oneOf(
      () => createExpression("int", (x) => `${x} % 24`, generateInt(1)),
      () => generateInt(1),
      () => generateFloat(1),
      () => generateDouble(0),
    );
  const generateValidIndex = (depth: number) => createExpression("int", (x) => `${x} & 3`, generateInt(depth));
  /**
   * The type to which an integer and an f32 promote depends on the integer's range, so each integer gets a known range.
   */
  const alignOperands = (parts: Expr[]): Expr[] =>
    parts.map((part) => {
      const isComputed = part.kind === "int" || (part.kind === "real" && !REALS.includes(part.job));
      if (!isComputed || getCommonKind(...parts) !== "float") return part;
      if (randomBelow(2)) return createExpression("int", (x) => `${x} & 65535`, part);
      return createExpression("double", (x) => `${x} + b.${part.job.length % 2 ? "i32" : "u32"}`, part);
    });
  const createFloatOperation = (format: (...parts: string[]) => string, ...operands: Expr[]): Expr => {
    const parts = alignOperands(operands);
    const kind = getCommonKind(...parts);
    return castTo(kind, createExpression(kind, format, ...parts.map((part) => castTo(kind, part))));
  };
  const generateConditional = (depth: number, ...arms: Expr[]): Expr => {
    // With a constant condition, the other arm would not affect the result's kind.
    const [x, y] = getCommonKind(...arms) === "float" ? arms.map(roundToF32) : arms;
    const kind = getCommonKind(x, y);
    const chosen = createExpression(
      kind,
      (c, p, q) => `${c} ? ${p} : ${q}`,
      generateBool(depth),
      castTo(kind, x),
      castTo(kind, y),
    );
    return { ...chosen, bits: Math.max(x.bits ?? 0, y.bits ?? 0) };
  };

  function generateInt(depth: number): Expr {
    if (depth <= 0) return pickVariable("int", () => createLeaf("int", `${pick(["a", "b"])}.${pick(INT_FIELDS)}`, 32));
    const [x, d] = [limitBits(generateInt(depth - 1), 50), depth - 1];
    const y = limitBits(
      oneOf(
        () => generateInt(d),
        () => createLeaf("int", pick(["0", "1", "3", "8", "(-7)", "255", "2147483647", "4294967295", "k"]), 32),
      ),
      50,
    );
    const bits = Math.max(x.bits!, y.bits!);
    const [p, q] = [limitBits(x, 32), limitBits(y, 32)];
    return oneOf<Expr>(
      () =>
        toInteger(
          createExpression("int", (l, r) => `${l} + ${r}`, x, y),
          bits + 1,
        ),
      () =>
        toInteger(
          createExpression("int", (l, r) => `${l} - ${r}`, x, y),
          bits + 1,
        ),
      () =>
        toInteger(
          createExpression("int", (l, r) => `${l} * (${r} & 1023)`, limitBits(x, 40), y),
          50,
        ),
      () => ({ kind: "int", job: `((${p.job} * ${q.job}) | 0)`, ref: `Math.imul(${p.ref}, ${q.ref})`, bits: 32 }),
      () =>
        ((op) =>
          toInteger(
            createExpression("int", (l, r) => `${l} ${op} ${r}`, x, y),
            32,
          ))(pick(["&", "|", "^", "<<", ">>", ">>>"])),
      () =>
        ((divisor) =>
          toInteger(
            createExpression("int", (l) => `${l} % ${divisor}`, x),
            32,
          ))(pick(DIVISORS)),
      () =>
        ((name) =>
          toInteger(
            createExpression("int", (l, r) => `Math.${name}(${l}, ${r})`, x, y),
            bits,
          ))(pick(["min", "max"])),
      () =>
        ((operator) =>
          toInteger(
            createExpression("int", (l) => `${operator}(${l})`, x),
            Math.max(32, x.bits!),
          ))(pick(["-", "~", "Math.abs", "Math.sign", "Math.clz32"])),
      () =>
        ((op) =>
          toInteger(
            createExpression("int", (l) => `${l} ${op} 0`, generateNumber(d)),
            32,
          ))(pick(["|", ">>>"])),
      () =>
        toInteger(
          createExpression("int", (l) => `+${l}`, generateBool(d)),
          1,
        ),
      () =>
        ((divisor) =>
          toInteger(
            createExpression("int", (l) => `(${l} / ${divisor}) | 0`, x),
            32,
          ))(pick(DIVISORS)),
      () =>
        ((divisor) =>
          toInteger(
            createExpression("int", (l) => `Math.floor((${l} >>> 0) / ${divisor}) | 0`, x),
            32,
          ))(pick(DIVISORS)),
      () =>
        ((owner) =>
          toInteger(
            createExpression(
              "int",
              (i) => `${owner}.cells[${i}] ?? 0`,
              d > 0 ? generateAnyIndex() : createExpression("int", (l) => `${l} % 24`, x),
            ),
            16,
          ))(pick(["a", "b"])),
      () => generateConditional(d, x, y.job === "k" ? x : y),
    );
  }

  function generateFloat(depth: number): Expr {
    if (depth <= 0)
      return pickVariable("float", () => createLeaf("float", pick(["a.x", "a.y", "b.x", "b.y", "a.list[1]"])));
    const [x, d] = [generateFloat(depth - 1), depth - 1];
    const y = oneOf(
      () => generateFloat(d),
      () => generateFloat(d),
      () => generateInt(d),
      () => generateReal(d),
    );
    return oneOf<Expr>(
      () => roundToF32(generateBinary(x, y)),
      () => roundToF32(generateBinary(y, x)),
      () => generateUnary(x),
      () => generateConditional(d, x, y),
      () =>
        ((name) => ({ kind: "float", job: `Math.${name}(${x.job})`, ref: `routine("${name}", ${x.ref})` }))(
          pick(ROUTINES),
        ),
      () => createExpression("float", (i) => `a.list[${i}]`, generateValidIndex(d)),
      () => createExpression("float", (i) => `table.get(${i} % 12)`, generateInt(d)),
      () => ({ kind: "float", job: `(o?.x ?? ${x.job})`, ref: `(o?.x ?? ${x.ref})` }),
      () =>
        castTo(
          "float",
          createExpression("float", (v) => `Math.fround(${v})`, generateNumber(d)),
        ),
      () => {
        const format = (c: string, p: string, q: string) => `((p, q) => { if (${c}) return p; return q; })(${p}, ${q})`;
        return createExpression("float", format, generateBool(d), x, roundToF32(y));
      },
    );
  }

  function generateBinary(x: Expr, y: Expr): Expr {
    const op = pick(["+", "-", "*", "/", "+", "*", "%", "min", "max"]);
    return createFloatOperation((l, r) => (op.length > 1 ? `Math.${op}(${l}, ${r})` : `${l} ${op} ${r}`), x, y);
  }

  function generateUnary(x: Expr): Expr {
    const name = pick([
      "-",
      "Math.abs",
      "Math.floor",
      "Math.ceil",
      "Math.round",
      "Math.trunc",
      "Math.sqrt",
      "Math.sign",
    ]);
    return createFloatOperation((v) => `${name}(${v})`, x);
  }

  function generateReal(depth: number): Expr {
    if (depth <= 0) return createLeaf("real", pick(REALS));
    return oneOf<Expr>(
      () => createExpression("real", (l, r) => `${l} / ${r}`, generateInt(depth - 1), generateInt(depth - 1)),
      () => generateBinary(createLeaf("real", "dt"), generateInt(depth - 1)),
      () => generateReal(0),
    );
  }

  function generateDouble(depth: number): Expr {
    if (depth <= 0) return pickVariable("double", () => createLeaf("double", pick(["a.wide", "b.wide"])));
    const [x, y] = [generateDouble(depth - 1), generateNumber(depth - 1)];
    return oneOf(
      () => generateBinary(x, y),
      () => generateBinary(y, x),
      () => generateUnary(x),
      () => generateConditional(depth - 1, x, y),
    );
  }

  function generateNumber(depth: number): Expr {
    return pick([generateInt, generateInt, generateFloat, generateFloat, generateReal, generateDouble])(depth);
  }

  function generateBool(depth: number): Expr {
    if (depth <= 0) {
      return pickVariable("bool", () =>
        createLeaf("bool", pick(["a.on", "b.on", "(!o)", `(a.mode === "${pick(MODES)}")`, "(a.mode !== b.mode)"])),
      );
    }
    const d = depth - 1;
    const generateComparison = (...operands: Expr[]): Expr => {
      const [x, y] = alignOperands(operands);
      const [op, kind] = [pick(["<", "<=", ">", ">=", "===", "!=="]), getCommonKind(x, y)];
      return createExpression("bool", (l, r) => `${l} ${op} ${r}`, castTo(kind, x), castTo(kind, y));
    };
    return oneOf<Expr>(
      () => generateComparison(generateNumber(d), generateNumber(d)),
      () => generateComparison(generateInt(d), generateInt(d)),
      () =>
        ((op) => createExpression("bool", (l, r) => `${l} ${op} ${r}`, generateBool(d), generateBool(d)))(
          pick(["&&", "||", "===", "!=="]),
        ),
      () => createExpression("bool", (x) => `!${x}`, pick([generateBool, generateNumber])(d)),
      () =>
        ((name) => createExpression("bool", (x) => `Number.${name}(${x})`, generateNumber(d)))(
          pick(["isNaN", "isFinite", "isInteger"]),
        ),
    );
  }

  const generateOfKind = (kind: Expr["kind"]): Expr =>
    kind === "int"
      ? limitBits(generateInt(2), 40)
      : { real: generateReal, float: generateFloat, double: generateDouble, bool: generateBool }[kind](randomBelow(3));
  const formatCode = (format: (...parts: string[]) => string, ...parts: Code[]): Code => ({
    job: format(...parts.map((part) => part.job)),
    ref: format(...parts.map((part) => part.ref)),
  });

  function generateBlock(depth: number, maxStatements = 3): Code {
    const outer = variables;
    variables = [...outer];
    const statements = Array.from({ length: 1 + randomBelow(maxStatements) }, () => generateStatement(depth));
    variables = outer;
    return formatCode((...parts) => `{\n${parts.join("\n")}\n}`, ...statements);
  }

  function generateLoop(depth: number): Code {
    const [name, label] = [`i${nextId++}`, `loop${nextId}`];
    const limit = generateValidIndex(1);
    variables = [...variables, { ...createLeaf("int", name, 8), mutable: false }];
    loops = [...loops, label];
    const body = generateBlock(depth - 1);
    variables = variables.slice(0, -1);
    loops = loops.slice(0, -1);
    const format = pick([
      (n: string, code: string) => `${label}: for (let ${name} = 0; ${name} < ${n}; ${name}++) ${code}`,
      (n: string, code: string) => `{ let ${name} = ${n}; ${label}: while (${name}-- > 0) ${code} }`,
      (n: string, code: string) => `{ let ${name} = ${n}; ${label}: do ${code} while (++${name} < 3); }`,
    ]);
    return formatCode(format, limit, body);
  }

  function generateStatement(depth: number): Code {
    const simple: (() => Code)[] = [
      () =>
        ((fieldName) => formatCode((x) => `a.${fieldName} = +${x};`, generateNumber(3)))(
          pick([...INT_FIELDS, "x", "y", "wide"]),
        ),
      () =>
        ((fieldName, op) => formatCode((x) => `a.${fieldName} ${op}= ${x};`, generateFloat(1)))(
          pick(INT_FIELDS),
          pick(["+", "-", "*", "/", "%"]),
        ),
      () => formatCode((i, x) => `a.cells[${i}] = +${x};`, generateAnyIndex(), generateNumber(1)),
      () => formatCode((i, x) => `a.cells[${i}] += ${x};`, generateAnyIndex(), limitBits(generateInt(1), 32)),
      () =>
        ((fieldName) => formatCode((x) => `a.${fieldName} += ${x};`, limitBits(generateInt(2), 50)))(pick(INT_FIELDS)),
      () => ((fieldName) => formatCode((x) => `a.${fieldName} = ${x};`, generateFloat(3)))(pick(["x", "y"])),
      () => formatCode((i, x) => `a.list[${i}] = ${x};`, generateValidIndex(1), generateFloat(1)),
      () => formatCode((x, c) => `a.on = ${x}; a.mode = ${c} ? b.mode : "run";`, generateBool(2), generateBool(1)),
      () => formatCode((x) => `if (o) o.x = ${x};`, generateFloat(1)),
      () => {
        const [kind, name] = [pick(["int", "float", "double", "bool"] as const), `v${nextId++}`];
        const code = formatCode((x) => `let ${name} = ${x};`, generateOfKind(kind));
        variables.push({ ...createLeaf(kind, name, 40), mutable: true });
        return code;
      },
      () => {
        const target =
          variables.some((variable) => variable.mutable) && pick(variables.filter((variable) => variable.mutable));
        return target
          ? formatCode((x) => `${target.job} = ${x};`, generateOfKind(target.kind))
          : generateStatement(depth);
      },
      () => {
        const jump = loops.length > 0 ? `${pick(["break", "continue"])} ${pick(loops)}` : "return";
        return formatCode((c) => `if (${c}) ${jump};`, generateBool(2));
      },
      () =>
        oneOf(
          () =>
            formatCode(
              (x, y) => `total.add(${x}); minimum.add(${y});`,
              limitBits(generateInt(1), 32),
              generateNumber(1),
            ),
          () => formatCode((x) => `defer(recordCall, thisEntity(), rowIndex(), ${x});`, generateNumber(1)),
          () =>
            formatCode(
              (...xs) => `writeRow(out, ${xs});`,
              ...Array.from({ length: OUTPUT_WIDTH }, () => generateNumber(1)),
            ),
          () => formatCode((c) => `if (${c}) return;`, generateBool(2)),
        ),
    ];
    if (depth <= 0 || randomBelow(5) < 3) return pick(simple)();
    return oneOf(
      () => formatCode((c, x) => `if (${c}) ${x}`, generateBool(2), generateBlock(depth - 1)),
      () =>
        formatCode(
          (c, x, y) => `if (${c}) ${x} else ${y}`,
          generateBool(2),
          generateBlock(depth - 1),
          generateBlock(depth - 1),
        ),
      () => generateLoop(depth),
      () =>
        formatCode(
          (i, x, y, z) => `switch (${i}) { case 0: ${x} case 2: ${y} break; default: ${z} case 3: }`,
          generateValidIndex(1),
          generateBlock(0),
          generateBlock(0),
          generateBlock(0),
        ),
    );
  }

  return formatCode((body) => `(${PARAMETERS}) => ${body}`, generateBlock(3, seed % 4 === 1 ? 10 : 4));
}

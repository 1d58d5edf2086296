// Godot's global functions, such as lerp and var_to_bytes. Each is called through an Expression.
import { EcsError } from "../core/errors.ts";
import { callMethod, Member, validateArguments } from "./members.ts";
import { instantiate } from "./objects.ts";
import { sendMessage } from "./operations.ts";
import { TYPE, type Wrapper } from "./wire/buffer.ts";
import * as Operation from "./wire/operation.ts";
import * as Status from "./wire/status.ts";
import * as Tag from "./wire/tag.ts";
import { beginMessage, writeValue } from "./wire/write.ts";

const [parse, execute, hasFailed, errorText] = ["parse", "execute", "has_execute_failed", "get_error_text"].map(
  (name) => new Member("Expression", name),
);
const expressions = new Map<string, Wrapper>();

export function callUtility(name: string, args: unknown[]): unknown {
  const key = `${name}/${args.length}`;
  let expression = expressions.get(key);
  if (!expression) {
    const inputs = args.map((_, index) => `a${index}`);
    expression = instantiate("Expression");
    if (callMethod(expression, parse, [`${name}(${inputs})`, inputs]) !== 0)
      throw createExpressionError(name, expression);
    expressions.set(key, expression);
  }
  const result = callMethod(expression, execute, [args, null, false]);
  if (callMethod(expression, hasFailed, [])) throw createExpressionError(name, expression);
  return result;
}

/** The exported form of a global function, which validates its arguments. */
export function createUtility(name: string): (...args: unknown[]) => unknown {
  const member = new Member("", name, "method");
  return (...args) => {
    validateArguments(member, args);
    return callUtility(name, args);
  };
}

function createExpressionError(name: string, expression: Wrapper): EcsError {
  return new EcsError("E214", `${name}: ${callMethod(expression, errorText, [])}`);
}

/** Unlike the other functions, this one accepts a freed object. */
export function isInstanceValid(value: unknown): boolean {
  if ((value as Wrapper | undefined)?.[TYPE] !== Tag.Object) return false;
  beginMessage();
  writeValue(value);
  return sendMessage(Operation.Echo, 0, 0, 1) === Status.Ok;
}

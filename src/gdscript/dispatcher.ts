import { EcsError, addCallName, formatSuggestion, formatValue } from "../core/errors.ts";
import type { Dispatcher, Methods } from "../runtime/facade-context.ts";

/** One function for all methods of the GDScript class `className`. Its first argument is the method's name. */
export function createDispatcher(className: string, methods: Methods): Dispatcher {
  const byName = new Map(Object.entries(methods));
  return (name, a, b, c, d) => {
    const method = byName.get(name);
    if (!method) {
      throw new EcsError(
        "E231",
        `${className} has no method ${formatValue(name)}.${formatSuggestion(name, byName.keys())}`,
      );
    }
    try {
      return method(a, b, c, d);
    } catch (error) {
      throw addCallName(error, `${className}.${name}`);
    }
  };
}

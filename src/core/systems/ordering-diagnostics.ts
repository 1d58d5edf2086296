// Finds the `before` and `after` constraints that have no effect although the user expects one.
import { EcsError, formatSuggestion, isTypoOf, formatValue } from "../errors.ts";
import { type Runner, GroupRunner } from "./group-runner.ts";
import { isNameDefined } from "./system.ts";

export interface OrderingDiagnostic {
  readonly error: EcsError;
  /** False where the program may be correct, for example because it defines the named system later. */
  readonly isTypo: boolean;
}

/** Names that differ only in digits, such as "Wave1" and "Wave2", are distinct systems. */
const removeDigits = (name: string): string => name.replace(/\d/g, "");

function listInRunOrder(runners: readonly Runner[]): Runner[] {
  return runners.flatMap((runner) => [
    runner,
    ...(runner instanceof GroupRunner ? listInRunOrder(runner.members) : []),
  ]);
}

export function findOrderingDiagnostics(roots: readonly GroupRunner[]): OrderingDiagnostic[] {
  const runners = listInRunOrder(roots);
  const indexByName = new Map(runners.map(({ definition }, index) => [definition.name, index]));
  const diagnostics: OrderingDiagnostic[] = [];
  runners.forEach(({ definition }, index) => {
    for (const option of ["before", "after"] as const) {
      for (const name of definition[option]) {
        const otherIndex = indexByName.get(name);
        if (otherIndex === undefined ? isNameDefined(name) : index < otherIndex === (option === "before")) continue;
        const label = `The option "${option}" of ${definition.name} names ${formatValue(name)}`;
        if (otherIndex !== undefined) {
          const message = `${label}, which is in another group, so the order is reversed. Put both in one group.`;
          diagnostics.push({ error: new EcsError("E055", message), isTypo: false });
          continue;
        }
        const candidates = [...indexByName.keys()].filter((other) => other !== definition.name);
        const similar = candidates.filter(
          (other) => name.length > 3 && isTypoOf(name, other) && removeDigits(name) !== removeDigits(other),
        );
        const message =
          `${label}, but no system or group has that name.${formatSuggestion(name, similar)} ` +
          "Correct the name, or define that system before the next update.";
        diagnostics.push({ error: new EcsError("E055", message), isTypo: similar.length > 0 });
      }
    }
  });
  return diagnostics;
}

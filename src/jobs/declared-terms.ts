import { EcsError } from "../core/errors.ts";
import type { Description } from "../core/query/description.ts";
import type { Term } from "../core/query/terms.ts";

function isSatisfied(term: Term, query: Description): boolean {
  if (term.role === "optional" || term.role === "optionalWrite") return true;
  if (term.role === "read" || term.role === "write" || term.role === "having")
    return query.required.includes(term.types[0]);
  return query.terms.some(({ key }) => key === term.key);
}

/** Throws unless the query passes the job's declared components in order, and has each of its declared filters. */
export function validateDeclaredTerms(
  jobName: string,
  declared: Description,
  parameterCount: number,
  query: Description,
): void {
  const declaredCount = declared.parameters.length;
  const matches =
    declared.arguments.every(({ type }, index) => query.arguments[index]?.type === type) &&
    JSON.stringify(declared.parameters) === JSON.stringify(query.parameters.slice(0, declaredCount)) &&
    // A further component would be passed in the position of an argument.
    (query.parameters.length === declaredCount || parameterCount <= declaredCount) &&
    declared.terms.every((term) => isSatisfied(term, query));
  if (matches) return;
  throw new EcsError(
    "E106",
    `The terms of ${jobName} are [${declared.terms.join(", ")}], but it was run on ${query}. ` +
      "Pass the same components in the same order, and include every filter that the job declares.",
  );
}

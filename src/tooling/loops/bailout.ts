/** Thrown when the compiler cannot prove that a rewrite preserves semantics. Its message is the reason. */
export class Bailout extends Error {}

import type { Reporter, TestModule } from "vitest/node";

/** Ends the run with "N passed, N failed". A file or hook that fails outside any test counts as one failure. */
export class CountReporter implements Reporter {
  onTestRunEnd(modules: readonly TestModule[], unhandledErrors: readonly unknown[]): void {
    let passed = 0;
    let failed = unhandledErrors.length;
    for (const module of modules) {
      passed += [...module.children.allTests("passed")].length;
      failed += [...module.children.allTests("failed")].length;
      failed += [module, ...module.children.allSuites()].filter((suite) => suite.errors().length > 0).length;
    }
    console.log(`${passed} passed, ${failed} failed`);
  }
}

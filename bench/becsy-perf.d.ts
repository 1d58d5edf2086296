// The build without run-time checks has the same API, but no declarations.
declare module "@lastolivegames/becsy/lib/perf.js" {
  export * from "@lastolivegames/becsy";
}

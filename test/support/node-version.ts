/** The environment in which Node reports `version` as its own. */
export function pretendNodeVersion(version: string): Record<string, string> {
  const source = `Object.defineProperty(process.versions, "node", { value: "${version}" });
    Object.defineProperty(process, "version", { value: "v${version}" });`;
  return { NODE_OPTIONS: `--import=data:text/javascript;base64,${btoa(source)}` };
}

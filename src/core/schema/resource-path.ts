// Loading a resource can run code, and a path may come from a save or from the network.

const PROJECT_SCHEME = /^(res|uid):\/\/(?=.)/;
const SCRIPT = /\.(gd|gdc|gde|cs|[cm]?[jt]s|gdextension|so|dll|dylib|wasm|remap)[\s./]*($|::)|::\w*script/i;
// oxlint-disable-next-line no-control-regex -- the engine ends a path at a NUL, and this check does not
const OUTSIDE_PROJECT = /^\/|^~|[\\\0-\x1f]|(^|\/)\s*\.\.[\s.]*(\/|$)|(?<!:):(?!:)/;

const removeScheme = (path: string): string => path.replace(/^res:\/\/|^uid:\/\/(?=\w+$)/, "");

/** Whether `path` is a `res://` or `uid://` path that stays inside the project. */
export function isProjectPath(path: string): boolean {
  return PROJECT_SCHEME.test(path) && !OUTSIDE_PROJECT.test(removeScheme(path));
}

/** Why untrusted data must not refer to `path`, or undefined if it may. A relative path is relative to `res://`. */
export function findUnsafePathReason(path: string): string | undefined {
  const relativePath = removeScheme(path);
  return SCRIPT.test(relativePath) ? "a script" : OUTSIDE_PROJECT.test(relativePath) ? "outside the game" : undefined;
}

let resolveUid = (uid: string): string => uid;

/** Sets the function that resolves a `uid://` path to a file path. */
export function setUidResolver(resolve: (uid: string) => string): void {
  resolveUid = resolve;
}

/** Returns the reason that a save must not contain `path`, or undefined if it may. */
export function findPathError(path: string): string | undefined {
  return findUnsafePathReason(/^uid:\/\/\w+$/.test(path) ? resolveUid(path) : path);
}

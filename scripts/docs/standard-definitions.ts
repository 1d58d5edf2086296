// Reads the fields and defaults of the standard components by evaluating the package, so that they are exact.
import { inspect } from "node:util";
import { build } from "esbuild";
import type { Definition, Field } from "godotecs";
import { godotecs } from "../../src/tooling/esbuild.ts";
import { ROOT } from "../setup/paths.ts";

const KIND_LABELS: Record<Definition["kind"], string> = {
  data: "Component",
  tag: "Tag",
  shared: "Shared component",
  object: "Object component",
  buffer: "Buffer element",
  singleton: "Singleton",
  blob: "Blob asset",
  event: "Event",
  relation: "Relation",
};

export interface StandardDefinition {
  /** The kind and the options, such as "Component, replicated". */
  label: string;
  fields: { name: string; type: string; defaultValue: string; tooltip: string }[];
}

/** Returns the definitions that `godotecs` exports, by export name. */
export async function readStandardDefinitions(): Promise<Map<string, StandardDefinition>> {
  const { outputFiles } = await build({
    absWorkingDir: ROOT,
    entryPoints: ["src/entry/index.ts"],
    bundle: true,
    format: "esm",
    write: false,
    plugins: [godotecs()],
  });
  const ecs: typeof import("godotecs") = await import(
    `data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString("base64")}`
  );
  const registered = new Set<unknown>(ecs.registry.all());
  const exported = Object.entries(ecs).filter(([, value]) => registered.has(value));
  return new Map(exported.map(([name, value]) => [name, describeDefinition(value as Definition)]));
}

function describeDefinition({ kind, type }: Definition): StandardDefinition {
  const options = (["replicated", "enableable"] as const).filter((option) => type.options[option]);
  return {
    label: [KIND_LABELS[kind], ...options].join(", "),
    fields: Object.entries(type.fields).map(([name, field]) => ({
      name,
      type: field.names?.map((value) => JSON.stringify(value)).join(", ") ?? field.kind,
      defaultValue: formatDefault(field),
      tooltip: field.hints.tooltip ?? "",
    })),
  };
}

function formatDefault(field: Field): string {
  if (field.kind === "entity") return "NULL_ENTITY";
  return typeof field.default === "string" ? JSON.stringify(field.default) : inspect(field.default);
}

import { EcsError, formatValue } from "../errors.ts";
import type { ComponentType } from "./component-type.ts";
import { blobTypes } from "./field-kinds.ts";
import { Struct, deepFreeze } from "./struct.ts";

type Values = Record<string, unknown>;

/** Returns the factory of the blob asset `type`. Variable-length arrays are validated element by element. */
export function createBlobFactory(type: ComponentType): (values?: Values) => object {
  const fields = Object.entries(type.fields);
  const variableLengthFields = fields.filter(([, field]) => field.kind === "array" && field.length === undefined);
  const fixedStruct = new Struct(
    type.name,
    Object.fromEntries(fields.filter((entry) => !variableLengthFields.includes(entry))),
  );
  const elementStructs = variableLengthFields.map(
    ([name, field]) => [name, new Struct(type.name, { [name]: field.element! })] as const,
  );

  return (values = {}) => {
    if (typeof values !== "object" || values === null) fixedStruct.complete(values);
    const fixedEntries = Object.entries(values).filter(
      ([name]) => !elementStructs.some(([arrayName]) => arrayName === name),
    );
    const completeValues = fixedStruct.complete(Object.fromEntries(fixedEntries)) as Values;
    for (const [name, element] of elementStructs) {
      const elements = (values[name] ?? []) as ArrayLike<unknown>;
      if (!Array.isArray(elements) && !ArrayBuffer.isView(elements)) {
        throw new EcsError("E007", `${type.name}.${name} must be an array, received ${formatValue(elements)}.`);
      }
      completeValues[name] = Array.from(elements, (value) => (element.complete({ [name]: value }) as Values)[name]);
    }
    const blob = deepFreeze(Object.fromEntries(fields.map(([name]) => [name, completeValues[name]])));
    blobTypes.set(blob, type);
    return blob;
  };
}

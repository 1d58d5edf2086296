// Selects the Godot inspector control for each field kind.
import type { FieldKind } from "../../core/schema/field-kinds.ts";
import type { Field } from "../../core/schema/field.ts";

/** The attributes of a Godot property that select its control. */
export interface Control {
  readonly type: number;
  readonly hint: number;
  readonly hint_string: string;
}

/** "scene" edits node paths and resources; "live" edits the entity handles and resource paths of a running world. */
export type ControlStyle = "scene" | "live";

// Variant.Type and PropertyHint. Scenes store these numbers, so Godot never changes them.
const [BOOL, INT, FLOAT, STRING, VECTOR2, VECTOR2I, VECTOR3, VECTOR4] = [1, 2, 3, 4, 5, 6, 9, 12];
const [QUATERNION, COLOR, NODE_PATH, OBJECT, DICTIONARY, ARRAY] = [15, 20, 22, 24, 27, 28];
const [RANGE, ENUM, ENUM_SUGGESTION, RESOURCE_TYPE, TYPE_STRING, VALID_NODE_TYPES] = [1, 2, 3, 17, 23, 26];

const FINE_STEP = 0.001;

type ControlFactory = (field: Field, style: ControlStyle) => Control;

const createControl = (type: number, hint = 0, hint_string = ""): Control => ({ type, hint, hint_string });

/** The `range` hint sets the slider's span and does not clamp the value. */
function createFloatFactory(type: number): ControlFactory {
  return ({ hints: { range } }) => {
    if (!range) return createControl(type);
    const [min, max, step = FINE_STEP] = range;
    return createControl(type, RANGE, `${min},${max},${step},or_greater,or_less`);
  };
}

function createIntegerFactory(typeMin: number, typeMax: number): ControlFactory {
  return ({ hints: { range } }) => {
    const [min, max, step = 1] = range ?? [typeMin, typeMax];
    const flags = [max < typeMax && "or_greater", min > typeMin && "or_less", range && "prefer_slider"];
    const span = [Math.max(min, typeMin), Math.min(max, typeMax), step];
    return createControl(INT, RANGE, [...span, ...flags.filter(Boolean)].join());
  };
}

/** Godot's enum hint cannot contain a comma or a colon, so the user must type such a name as text. */
function createEnumControl({ names }: Field): Control {
  const listableNames = names!.filter((name) => /^[^,:]+$/.test(name));
  return createControl(STRING, listableNames.length === names!.length ? ENUM : ENUM_SUGGESTION, listableNames.join());
}

const CONTROL_FACTORIES: Readonly<Record<FieldKind, ControlFactory>> = {
  bool: () => createControl(BOOL),
  i8: createIntegerFactory(-0x80, 0x7f),
  u8: createIntegerFactory(0, 0xff),
  i16: createIntegerFactory(-0x8000, 0x7fff),
  u16: createIntegerFactory(0, 0xffff),
  i32: createIntegerFactory(-0x80000000, 0x7fffffff),
  u32: createIntegerFactory(0, 0xffffffff),
  f32: createFloatFactory(FLOAT),
  f64: createFloatFactory(FLOAT),
  vec2: createFloatFactory(VECTOR2),
  vec3: createFloatFactory(VECTOR3),
  vec4: createFloatFactory(VECTOR4),
  quat: () => createControl(QUATERNION),
  color: () => createControl(COLOR),
  string: () => createControl(STRING),
  enum: createEnumControl,
  entity: (_, style) =>
    style === "live" ? createControl(VECTOR2I) : createControl(NODE_PATH, VALID_NODE_TYPES, "EcsEntity3D,EcsEntity2D"),
  resource: (_, style) => (style === "live" ? createControl(STRING) : createControl(OBJECT, RESOURCE_TYPE, "Resource")),
  blob: () => createControl(DICTIONARY),
  array({ element }, style) {
    const { type, hint, hint_string } = createFieldControl(element!, style);
    return createControl(ARRAY, TYPE_STRING, `${type}/${hint}:${hint_string}`);
  },
};

export function createFieldControl(field: Field, style: ControlStyle): Control {
  return CONTROL_FACTORIES[field.kind](field, style);
}

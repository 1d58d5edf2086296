import { bufferElement } from "../../core/schema/define.ts";
import { field } from "../../core/schema/field.ts";

/** A sound to play. The audio bridge moves each entity's buffer into its queue once a frame. */
export const AudioEvent = bufferElement("AudioEvent", { bankId: field.i32(), pos: field.vec3(), volume: field.f32(1) });

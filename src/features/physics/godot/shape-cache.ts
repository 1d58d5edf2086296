import type { GArray, RID, Shape3D } from "godot";
import { formatValue } from "../../../core/errors.ts";
import { asFloat, toGodot } from "../../../interop/godot/convert.ts";
import { variants } from "../../../runtime/godot/variants.ts";
import { getShapeKey } from "../descriptions.ts";
import type { BodyDescription } from "../simulation.ts";
import type { Dimension } from "./dimension.ts";

export interface SharedShape {
  readonly key: string;
  readonly rid: RID;
  /** If set, the resource owns `rid`. */
  readonly resource: Shape3D | undefined;
  referenceCount: number;
}

/** Reference-counted server shapes, shared by bodies with identical shape fields. */
export class ShapeCache {
  private readonly dimension: Dimension;
  private readonly shapesByKey = new Map<string, SharedShape>();

  constructor(dimension: Dimension) {
    this.dimension = dimension;
  }

  acquire(description: BodyDescription, scale: number): SharedShape {
    const key = getShapeKey(description, scale);
    let shape = this.shapesByKey.get(key);
    if (!shape)
      this.shapesByKey.set(key, (shape = { key, referenceCount: 0, ...this.createShape(description, scale) }));
    shape.referenceCount++;
    return shape;
  }

  release(shape: SharedShape): void {
    if (--shape.referenceCount > 0) return;
    this.shapesByKey.delete(shape.key);
    if (!shape.resource) this.dimension.server.free_rid(shape.rid);
  }

  private createShape(description: BodyDescription, scale: number): Pick<SharedShape, "rid" | "resource"> {
    const { component, server, Shape } = this.dimension;
    if (description.shape !== "resource") {
      const [rid, data] = this.dimension.createShape(description, scale);
      // Jolt rejects a radius of type int.
      server.callv("shape_set_data", toGodot([rid, typeof data === "number" ? asFloat(data) : data]) as GArray);
      return { rid, resource: undefined };
    }
    const resource = variants.toField(component.type.fields.resource, description.resource);
    if (resource instanceof Shape) return { rid: resource.get_rid(), resource };
    throw new Error(
      `"resource" must be the path of a ${Shape.name} under res://, received ${formatValue(description.resource)}.`,
    );
  }
}

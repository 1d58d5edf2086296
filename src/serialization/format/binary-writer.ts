import type { ComponentType } from "../../core/schema/component-type.ts";
import type { Lane } from "../../core/schema/shape.ts";
import { getStoredLanes } from "../../core/schema/stored-fields.ts";
import type { LaneArray } from "../../core/storage/chunk.ts";
import type { Cells, ColumnImage, LaneCells, WorldImage } from "../image.ts";
import { InstanceSaver } from "../instances/instance-writer.ts";
import { type Span, FrameWriter } from "./binary-frame.ts";
import { writeCommon } from "./common.ts";
import type { Json } from "./parse.ts";
import { ValueWriter } from "./values.ts";

export function writeBinary(image: WorldImage): Uint8Array {
  return new BinaryWriter(new InstanceSaver(image)).write(image);
}

class BinaryWriter {
  private readonly frame = new FrameWriter();
  private readonly values = new ValueWriter();
  private readonly instances: InstanceSaver;
  private readonly strings = new Map<string, number>();

  constructor(instances: InstanceSaver) {
    this.instances = instances;
  }

  write(image: WorldImage): Uint8Array {
    const { frame } = this;
    const { versions } = image;
    return frame.finish({
      ...writeCommon(image, this.values),
      versions: frame.addArray(isUniform(versions) ? versions.subarray(0, 1) : versions),
      free: frame.addArray(image.free),
      tables: image.tables.map(({ entities, columns }) => ({
        entities: frame.addArray(entities),
        columns: columns.map((column) => this.writeColumn(column)),
      })),
      buffers: image.buffers.map(({ type, owners, lengths, lanes }) => ({
        type: type.name,
        owners: frame.addArray(owners),
        lengths: frame.addArray(lengths),
        lanes: this.writeLanes(type, lanes),
      })),
      links: image.links.map(({ type, sources, targets }) => ({
        type: type.name,
        sources: frame.addArray(sources),
        targets: frame.addArray(targets),
      })),
      objects: this.instances.sharedJson,
      strings: [...this.strings.keys()],
    });
  }

  private writeColumn({ type, lanes, inChunks, shared, instances, enabled }: ColumnImage): Json {
    return {
      type: type.name,
      lanes: lanes && this.writeLanes(type, lanes, inChunks),
      values: shared && this.values.writeValues(type, shared),
      objects: type.options.transient ? undefined : instances?.map((instance) => this.instances.save(type, instance)),
      enabled: enabled && this.frame.addArray(enabled),
    };
  }

  private writeLanes(type: ComponentType, lanes: LaneCells, inChunks?: ColumnImage["inChunks"]): Span[] {
    return getStoredLanes(type).map((lane) => {
      const cells = lanes[lane.index]!;
      return this.frame.addArray(
        lane.rules.isRef ? this.internReferences(lane, cells) : (inChunks?.[lane.index] ?? (cells as LaneArray)),
      );
    });
  }

  /** Returns each value's index in the manifest's strings or blobs, or -1 for an empty value. */
  private internReferences(lane: Lane, cells: Cells): Int32Array {
    const indices = new Int32Array(cells.length);
    for (let row = 0; row < cells.length; row++) {
      const value = cells[row];
      indices[row] = !value
        ? -1
        : lane.leaf.blob
          ? this.values.internBlob(value as object)
          : this.internString(value as string);
    }
    return indices;
  }

  private internString(text: string): number {
    let index = this.strings.get(text);
    if (index === undefined) this.strings.set(text, (index = this.strings.size));
    return index;
  }
}

function isUniform(words: Int32Array): boolean {
  for (let i = 1; i < words.length; i++) if (words[i] !== words[0]) return false;
  return true;
}

export type VectorLanes = Record<"x" | "y" | "z", Float32Array>;

/** Storage for the peers that leave it to their user. */
export function createVectorLanes(): VectorLanes {
  return { x: new Float32Array(1 << 15), y: new Float32Array(1 << 15), z: new Float32Array(1 << 15) };
}

export function setVector(lanes: VectorLanes, entity: number, x: number, y: number, z: number): void {
  lanes.x[entity] = x;
  lanes.y[entity] = y;
  lanes.z[entity] = z;
}

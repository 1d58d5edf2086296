// Chunk layout: header, entity lane, component lanes, enable masks, change versions.
// The i32 at offset 0 is the live row count. Offsets are in bytes from the chunk address.

/** i32: the archetype's id in its world. */
export const ARCHETYPE_OFFSET = 4;
/** f64: the world version at the last row insertion or removal. It counts as a change to every column. */
export const STRUCTURAL_VERSION_OFFSET = 8;
/** Six f32: minimum, then maximum. The box is invalid while its minimum x exceeds its maximum x. */
export const BOUNDS_OFFSET = 16;
/** i32: the chunk's index in its archetype. */
export const POSITION_OFFSET = 40;
/**
 * Two f64: the structural version assigned by the last restore (or 0), then the structural version in that snapshot.
 */
export const RESTORED_OFFSET = 48;
/** One f64 per row: the entity handles. */
export const ENTITY_LANE_OFFSET = 64;

/** The smallest alignment that exceeds the row count of any chunk: 16 KB hold at most 2,032 handles. */
export const CHUNK_ALIGNMENT_SHIFT = 11;
export const CHUNK_ALIGNMENT = 1 << CHUNK_ALIGNMENT_SHIFT;

/** A location is a chunk address plus a row index. Chunks are aligned, so a mask separates the two. */
export const ROW_MASK = CHUNK_ALIGNMENT - 1;
export const CHUNK_MASK = ~ROW_MASK;

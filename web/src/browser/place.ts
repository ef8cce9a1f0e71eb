const OFFSET = 14;

/** Along one axis: where a box of `size` starts beside the pointer, on whichever side keeps it within `limit`. */
export function place(pointer: number, size: number, limit: number): number {
  return pointer + size + 2 * OFFSET <= limit ? pointer + OFFSET : Math.max(0, pointer - OFFSET - size);
}

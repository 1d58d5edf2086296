/** A list that is refilled every frame. An array would allocate each time: V8 frees its storage when `length` is 0. */
export class ReusableList<T> {
  /** Only indices below `length` are valid. */
  readonly items: T[] = [];
  length = 0;

  push(item: T): void {
    this.items[this.length++] = item;
  }

  /** Old items stay referenced until they are overwritten. */
  clear(): void {
    this.length = 0;
  }

  some(predicate: (item: T) => boolean): boolean {
    for (let index = 0; index < this.length; index++) if (predicate(this.items[index])) return true;
    return false;
  }
}

const MIN_BITS = 3;

/**
 * A map keyed by entity index. V8's `Map` leaves a tombstone in the key's chain on each delete, so repeatedly deleting
 * and adding one key, as index reuse does, takes time proportional to the map's size. Here entries are dense and
 * deleted by swap-remove. The current entry may be deleted during iteration.
 */
export class IndexMap<V> implements Map<number, V> {
  readonly [Symbol.toStringTag] = "IndexMap";
  private readonly keyList: number[] = [];
  private readonly valueList: V[] = [];
  /** Open addressing: each slot is an entry's position plus one, or 0. */
  private slots = new Int32Array(1 << MIN_BITS);
  private shift = 32 - MIN_BITS;

  get size(): number {
    return this.keyList.length;
  }

  has(key: number): boolean {
    return this.slots[this.probeSlot(key)] !== 0;
  }

  get(key: number): V | undefined {
    const entry = this.slots[this.probeSlot(key)];
    return entry === 0 ? undefined : this.valueList[entry - 1];
  }

  set(key: number, value: V): this {
    const slot = this.probeSlot(key);
    if (this.slots[slot] !== 0) {
      this.valueList[this.slots[slot] - 1] = value;
      return this;
    }
    this.keyList.push(key);
    this.slots[slot] = this.valueList.push(value);
    if (this.size * 2 > this.slots.length) this.grow();
    return this;
  }

  delete(key: number): boolean {
    const { slots, keyList, valueList } = this;
    const slot = this.probeSlot(key);
    const position = slots[slot] - 1;
    if (position < 0) return false;
    this.closeGap(slot);
    const last = keyList.length - 1;
    if (position !== last) {
      slots[this.probeSlot(keyList[last])] = position + 1;
      keyList[position] = keyList[last];
      valueList[position] = valueList[last];
    }
    keyList.pop();
    valueList.pop();
    return true;
  }

  clear(): void {
    if (this.size > 0) this.slots.fill(0);
    this.keyList.length = this.valueList.length = 0;
  }

  keys(): MapIterator<number> {
    return this.createIterator((position) => this.keyList[position]);
  }

  values(): MapIterator<V> {
    return this.createIterator((position) => this.valueList[position]);
  }

  entries(): MapIterator<[number, V]> {
    return this.createIterator((position) => [this.keyList[position], this.valueList[position]]);
  }

  [Symbol.iterator](): MapIterator<[number, V]> {
    return this.entries();
  }

  forEach(visit: (value: V, key: number, map: Map<number, V>) => void): void {
    for (const [key, value] of this) visit(value, key, this);
  }

  private createIterator<T>(getItem: (position: number) => T): MapIterator<T> {
    const { keyList } = this;
    let position = -1;
    let key: number | undefined;
    const next = (): IteratorResult<T> => {
      if (position < 0 || keyList[position] === key) position++;
      if (position >= keyList.length) return { done: true, value: undefined };
      key = keyList[position];
      return { done: false, value: getItem(position) };
    };
    const iterator = { next, [Symbol.iterator]: () => iterator } as MapIterator<T>;
    return iterator;
  }

  private hashKey(key: number): number {
    return Math.imul(key, 0x9e3779b1) >>> this.shift;
  }

  /** Returns the slot that holds `key`, or the empty slot where it would be inserted. */
  private probeSlot(key: number): number {
    const { slots, keyList } = this;
    let slot = this.hashKey(key);
    while (slots[slot] !== 0 && keyList[slots[slot] - 1] !== key) slot = (slot + 1) & (slots.length - 1);
    return slot;
  }

  /** Backward-shift deletion: empties the slot `gap`, and moves back the entries that probed past it. */
  private closeGap(gap: number): void {
    const { slots, keyList } = this;
    const mask = slots.length - 1;
    for (let slot = (gap + 1) & mask; slots[slot] !== 0; slot = (slot + 1) & mask) {
      if (((slot - this.hashKey(keyList[slots[slot] - 1])) & mask) < ((slot - gap) & mask)) continue;
      slots[gap] = slots[slot];
      gap = slot;
    }
    slots[gap] = 0;
  }

  private grow(): void {
    this.slots = new Int32Array(this.slots.length * 2);
    this.shift--;
    this.keyList.forEach((key, position) => (this.slots[this.probeSlot(key)] = position + 1));
  }
}

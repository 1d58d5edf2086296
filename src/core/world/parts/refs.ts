import type { RefTable } from "../../storage/ref-table.ts";
import type { WorldPart } from "../feature.ts";
import { copyList } from "./collections.ts";

/** The strings and blobs that lanes refer to. They are hashed where they are used. */
export class RefPart implements WorldPart<unknown[]> {
  private readonly refs: RefTable;

  constructor(refs: RefTable) {
    this.refs = refs;
  }

  clearContents(): void {
    this.refs.reset();
  }

  copyState(reuse: unknown[] = []): unknown[] {
    copyList(reuse, this.refs.values);
    return reuse;
  }

  restoreState(copy: unknown[]): void {
    this.refs.assign(copy);
  }

  detachContents(): () => void {
    const { values } = this.refs;
    return () => this.refs.reset(values);
  }
}

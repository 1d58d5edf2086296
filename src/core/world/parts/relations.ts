import type { ComponentType } from "../../schema/component-type.ts";
import { INDEX_MASK } from "../../schema/entity.ts";
import { sortByTypeName } from "../../schema/stored-fields.ts";
import type { Hasher } from "../../storage/hash.ts";
import { RelationPairs } from "../../storage/relation-pairs.ts";
import type { TypeFilter, WorldPart } from "../feature.ts";
import { copyMap, deleteKeys, findRetiredKey } from "./collections.ts";

type PairsByType = Map<ComponentType, RelationPairs>;

export class RelationPart implements WorldPart<PairsByType> {
  private readonly byType: PairsByType;

  constructor(byType: PairsByType) {
    this.byType = byType;
  }

  clearContents(): void {
    this.byType.clear();
  }

  copyState(reuse: PairsByType = new Map()): PairsByType {
    copyMap(reuse, this.byType, copyPairs);
    return reuse;
  }

  restoreState(copy: PairsByType): void {
    copyMap(this.byType, copy, copyPairs);
  }

  findRetiredType(copy: PairsByType): ComponentType | undefined {
    return findRetiredKey(copy);
  }

  removeTypes(isSelected: TypeFilter): void {
    deleteKeys(this.byType, isSelected);
  }

  updateHash(hasher: Hasher): void {
    for (const [type, pairs] of sortByTypeName(this.byType)) hashPairs(hasher, type, pairs);
  }
}

function copyPairs(to = new RelationPairs(), from: RelationPairs): RelationPairs {
  to.targets.copyFrom(from.targets);
  to.sources.copyFrom(from.sources);
  return to;
}

function hashPairs(hasher: Hasher, type: ComponentType, { targets }: RelationPairs): void {
  if (targets.byIndex.size > 0) hasher.addText(type.name);
  for (const source of Int32Array.from(targets.byIndex.keys()).sort()) {
    hasher.addWord(-1 - source);
    for (const target of targets.listMembers(source)) hasher.addWord(target & INDEX_MASK);
  }
}

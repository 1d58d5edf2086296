// The life cycle of an authoring node's entity. Nodes that enter the tree together are spawned as one batch, in the
// first of their _ready calls: an EcsWorld among them is active by then, and they can refer to each other in any order.
import { type Node, Engine, is_instance_valid, push_warning } from "godot";
import { type Entity, NULL_ENTITY } from "../../../core/schema/entity.ts";
import { computeValueKey } from "../../../core/schema/struct.ts";
import type { World } from "../../../core/world/world.ts";
import { activeWorld, runInWorld } from "../../../runtime/godot/active-world.ts";
import { getAutoloadBridge } from "../../../runtime/godot/bridge.ts";
import { reportError } from "../../../runtime/godot/report.ts";
import { type Binding, type BindingOwner, getBindings } from "../../node-links/entity-bindings.ts";
import { EcsLinks } from "../../node-links/godot/ecs-links.ts";
import { findPathKey } from "../../node-links/godot/node-anchor.ts";
import { AuthoredEntity } from "../authored-entity.ts";
import { type Level, getAuthoredLevels } from "../authored-levels.ts";
import type { AuthoredData } from "../authored.ts";
import { type Placement, EntityAuthoring, findAuthoring } from "./entity-authoring.ts";

/** Values of `Role` in ecs_entity_3d.gd and ecs_entity_2d.gd. */
const [LEAD_ENTITY, VANISH] = [1, 2];

const isEditor = Engine.is_editor_hint();

class SpawnQueue {
  /** In the order in which the nodes entered the tree, so parents come first. */
  readonly pending = new Set<Spawner>();
  /** Spawners with a component that is not defined yet. An ancestor's _ready may define it. */
  readonly incomplete = new Set<Spawner>();
  /** Editor only: the spawners of the edited scene. */
  readonly previewed = new Set<Spawner>();

  spawnPending(): void {
    if (this.pending.size === 0 || activeWorld().isIterating) return;
    const batch = [...this.pending];
    this.pending.clear();
    const withErrorReport = (step: (spawner: Spawner) => void) => (spawner: Spawner) => {
      try {
        step(spawner);
      } catch (error) {
        reportError(error);
      }
    };
    batch.forEach(withErrorReport((spawner) => spawner.spawnEntity()));
    batch.forEach(withErrorReport((spawner) => spawner.hasUnresolvedReferences && spawner.updateEntity()));
  }

  updateIncomplete(): void {
    for (const spawner of this.incomplete) spawner.updateEntity();
  }

  /** Editor only: called after the preview world has been replaced. */
  respawnPreviewed(): void {
    for (const spawner of this.previewed) spawner.scheduleRespawn();
    this.spawnPending();
  }
}

export const spawnQueue = new SpawnQueue();

const getLinks = (): EcsLinks => getAutoloadBridge("Links", EcsLinks);

export class Spawner extends EntityAuthoring implements BindingOwner {
  authoredEntity: AuthoredEntity | undefined;
  /** Whether an entity field referred to a node without an entity when it was last read. */
  hasUnresolvedReferences = false;
  private cachedPlacement: Placement | undefined;
  private binding: Binding | undefined;
  /** The entity came from a save, so its transform takes precedence over the node's. */
  private isLoaded = false;
  private isLinked = false;
  private diagnostics: AuthoredData["diagnostics"] = [];
  private isSyncScheduled = false;
  private isStale = false;
  private isVanishing = false;

  get entity(): Entity {
    spawnQueue.spawnPending();
    return this.authoredEntity?.isAlive ? this.authoredEntity.entity : NULL_ENTITY;
  }

  onEnterTree(): void {
    // A reparented node keeps its entity.
    if (this.authoredEntity?.isAlive) this.cachedPlacement = undefined;
    else spawnQueue.pending.add(this);
    if (isEditor) spawnQueue.previewed.add(this);
    this.isStale = this.authoredEntity?.isAlive === true;
    this.scheduleSync();
  }

  onExitTree(): void {
    spawnQueue.pending.delete(this);
    spawnQueue.previewed.delete(this);
    if (isEditor) this.releaseEntity();
    else this.scheduleSync();
  }

  spawnEntity(): void {
    this.unlinkNode();
    this.releaseEntity();
    const world = activeWorld();
    const { components } = this.readCurrentData();
    const parent = this.cachedPlacement!.parent as Spawner | undefined;
    this.isVanishing = !isEditor && (this.node.get("role") === VANISH || parent?.isVanishing === true);
    if (isEditor) return void (this.authoredEntity = new AuthoredEntity(world, components));
    const bindings = getBindings(world);
    const pathKey = findPathKey(world, this.node);
    const key = this.toBindingKey(pathKey);
    const savedEntity = key && !bindings.findBinding(key) ? bindings.findEntity(key) : NULL_ENTITY;
    const level = findLevel(world, this.node);
    const wasSpawned = level && pathKey ? getAuthoredLevels(world).recordSpawn(level, pathKey) : false;
    this.isLoaded = level !== undefined && (wasSpawned || savedEntity !== NULL_ENTITY);
    this.authoredEntity = new AuthoredEntity(world, components, this.isLoaded ? savedEntity : undefined);
    if (this.isLoaded) this.hasUnresolvedReferences = false;
    this.binding = bindings.bind(this, this.authoredEntity.entity, key);
  }

  findDefaultKey(): string | undefined {
    return this.toBindingKey(findPathKey(this.authoredEntity!.world, this.node));
  }

  findName(): string | undefined {
    return is_instance_valid(this.node) ? this.node.get_name() : undefined;
  }

  onRebound(isRollback: boolean): void {
    this.authoredEntity!.entity = this.binding!.entity;
    this.isLoaded ||= !isRollback;
  }

  updateEntity(): void {
    if (!this.authoredEntity?.isAlive || !this.node.is_inside_tree()) return;
    this.isStale = this.authoredEntity.world.isIterating;
    if (this.isStale) this.scheduleSync();
    else this.authoredEntity.update(this.readCurrentData().components);
  }

  /** Editor only, where the node determines its entity's transform, name and parent. */
  onPlacementChanged(): void {
    this.cachedPlacement = undefined;
    this.updateEntity();
  }

  /** Called at the end of the frame in which the node entered or left the tree. */
  syncWithTree(): void {
    this.isSyncScheduled = false;
    if (!this.node.is_inside_tree()) {
      this.unlinkNode();
      return this.releaseEntity();
    }
    spawnQueue.spawnPending();
    // A script may set the node's transform after add_child.
    const usesNodeTransform = !this.isLinked && !this.isLoaded;
    const hasMoved =
      usesNodeTransform &&
      this.cachedPlacement &&
      computeValueKey(this.cachedPlacement.transform) !== computeValueKey(this.getPlacement().transform);
    if (hasMoved) this.cachedPlacement = undefined;
    if (hasMoved || this.isStale || this.diagnostics.length > 0) this.updateEntity();
    spawnQueue.incomplete.delete(this);
    if (isEditor || !this.authoredEntity) return;
    for (const { message } of this.diagnostics.splice(0)) {
      push_warning(
        `${message} The value is omitted from the entity of the node ${JSON.stringify(this.node.get_name())}.`,
      );
    }
    const isLeader = this.node.get("role") === LEAD_ENTITY;
    if (this.isVanishing || !(this.authoredEntity.isAlive || isLeader)) return this.node.queue_free();
    if (this.isLinked || !this.authoredEntity.isAlive) return;
    const { world, entity } = this.authoredEntity;
    runInWorld(world, () => {
      // Linking a leader as a follower first moves it to the loaded transform.
      if (!isLeader || this.isLoaded) getLinks().link(this.node, entity, "entityToNode");
      if (isLeader) getLinks().link(this.node, entity, "nodeToEntity");
    });
    this.isLinked = true;
  }

  /** Destroys the entity, unless the role is `VANISH`. */
  releaseEntity(): void {
    const { authoredEntity } = this;
    if (this.binding) getBindings(authoredEntity!.world).unbind(this.binding);
    this.authoredEntity = this.cachedPlacement = this.binding = undefined;
    spawnQueue.incomplete.delete(this);
    if (authoredEntity?.isAlive && !this.isVanishing) destroyOrDefer(authoredEntity);
  }

  /** Editor only: called after the preview world has been replaced. */
  scheduleRespawn(): void {
    // A node whose script was removed does not call `onExitTree`.
    if (is_instance_valid(this.node) && this.node.is_inside_tree()) spawnQueue.pending.add(this);
    else spawnQueue.previewed.delete(this);
  }

  /** Distinct from the key of the node's link, which a script can replace or remove. */
  private toBindingKey(pathKey: string | undefined): string | undefined {
    return this.isVanishing ? "" : pathKey && `authored:${pathKey}`;
  }

  private unlinkNode(): void {
    if (this.isLinked) getLinks().unlink(this.node);
    this.isLinked = false;
  }

  private readCurrentData(): AuthoredData {
    this.hasUnresolvedReferences = false;
    const authored = this.readWithPlacement((this.cachedPlacement ??= this.getPlacement()), (target) => {
      const { authoredEntity } = target as Spawner;
      const isResolved =
        authoredEntity?.isAlive && authoredEntity.world === (this.authoredEntity?.world ?? activeWorld());
      this.hasUnresolvedReferences ||= !isResolved;
      return isResolved ? authoredEntity.entity : NULL_ENTITY;
    });
    this.diagnostics = authored.diagnostics;
    if (this.isSyncScheduled && this.diagnostics.length > 0) spawnQueue.incomplete.add(this);
    return authored;
  }

  private scheduleSync(): void {
    if (!this.isSyncScheduled) this.node.call_deferred("_sync_with_tree");
    this.isSyncScheduled = true;
  }
}

const levelsByRoot = new WeakMap<Node, Level>();

/**
 * Undefined for a node that a script creates or instantiates as an entity: it is a new one, even at a saved node's
 * path.
 */
function findLevel(world: World, node: Node): Level | undefined {
  let root = node;
  while (root.owner) root = root.owner;
  if (findAuthoring(root)) return undefined;
  if (!levelsByRoot.has(root))
    levelsByRoot.set(root, createLevel(root, `${findPathKey(world, root)} ${root.scene_file_path}`));
  return levelsByRoot.get(root);
}

function createLevel(root: Node, key: string): Level {
  return { key, isInTree: () => is_instance_valid(root) && root.is_inside_tree() };
}

/** A system may free a node during query iteration, when structural changes must be deferred. */
function destroyOrDefer({ world, entity }: AuthoredEntity): void {
  if (!world.isIterating) return world.destroy(entity);
  const commands = world.commandBuffer();
  commands.destroy(entity);
  world.scheduler.playCommands(commands, "An authoring node");
}

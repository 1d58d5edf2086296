// The TypeScript side of addons/godotecs/ecs_entity_3d.gd and ecs_entity_2d.gd.
import { CanvasItem, Engine, Node, Node2D, Node3D, Object as GodotObject } from "godot";
import type { Entity } from "../../../core/schema/entity.ts";
import { variants } from "../../../runtime/godot/variants.ts";
import { scripted } from "../../../runtime/godot/scripted.ts";
import { type BakedEntity, bakeTree } from "./bake.ts";
import { type NodeMigration, migrateNode } from "./component-versions.ts";
import { type Space, SPACE_2D, SPACE_3D } from "../../transform/godot/spaces.ts";
import { Spawner, spawnQueue } from "./spawner.ts";

export interface EntityNode {
  /** The node's entity, or `NULL_ENTITY` outside the tree. */
  readonly entity: Entity;
}

const isEditor = Engine.is_editor_hint();
const { NOTIFICATION_PREDELETE } = GodotObject;
const TRANSFORM_NOTIFICATIONS: number[] = [
  Node3D.NOTIFICATION_TRANSFORM_CHANGED,
  CanvasItem.NOTIFICATION_TRANSFORM_CHANGED,
];

function findSpawner(node: object): Spawner | undefined {
  return "authoring" in node && node.authoring instanceof Spawner ? node.authoring : undefined;
}

function createEntityNodeClass<T extends Node3D | Node2D>(
  base: abstract new () => T,
  space: Space,
): new () => T & EntityNode {
  class AuthoringNode extends scripted(base as abstract new () => Node3D) {
    // A node keeps its entity when its script is replaced.
    readonly authoring: Spawner = findSpawner(this) ?? new Spawner(this, space);

    get entity(): Entity {
      return this.authoring.entity;
    }

    getEntity(): unknown {
      const { entity } = this;
      // The node's world is not the active one during a scene change.
      const world = this.authoring.authoredEntity?.world;
      return (world ? variants.forWorld(world) : variants).toEntity(entity);
    }

    _enter_tree(): void {
      if (isEditor) this.set_notify_transform(true);
      this.authoring.onEnterTree();
    }

    _ready(): void {
      spawnQueue.spawnPending();
    }

    _exit_tree(): void {
      this.authoring.onExitTree();
    }

    _notification(notification: number): void {
      if (notification === NOTIFICATION_PREDELETE) this.authoring.releaseEntity();
      else if (
        isEditor &&
        (TRANSFORM_NOTIFICATIONS.includes(notification) || notification === Node.NOTIFICATION_PATH_RENAMED)
      )
        this.authoring.onPlacementChanged();
    }

    _componentsChanged(): void {
      this.authoring.updateEntity();
    }

    _syncWithTree(): void {
      this.authoring.syncWithTree();
    }

    _migrateComponents(): NodeMigration["components"] {
      return migrateNode(this).components;
    }

    _bakeEntities(): BakedEntity[] {
      return bakeTree(this.authoring);
    }
  }
  return AuthoringNode as unknown as new () => T & EntityNode;
}

/** An entity that is authored in the editor. */
export class EcsEntity3D extends createEntityNodeClass(Node3D, SPACE_3D) {}

/** A 2D entity that is authored in the editor. */
export class EcsEntity2D extends createEntityNodeClass(Node2D, SPACE_2D) {}

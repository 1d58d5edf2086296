import type { Entity } from "../schema/entity.ts";
import type { Definition, Frozen } from "../schema/types.ts";
import type { Term, View } from "./terms.ts";

type Readable<C> = C extends Definition<infer V, infer K> ? (K extends "object" ? Readonly<V> : Frozen<V>) : never;
type Writable<C> = C extends Definition<infer V> ? V : never;
type UnlessTag<C, A> = C extends { readonly kind: "tag" } ? [] : [A];

type ViewObject<M> = { readonly [N in keyof M as TermArguments<M[N]> extends [] ? never : N]: TermArguments<M[N]>[0] };

/** What one term passes to a loop: one argument, or none. */
type TermArguments<T> = T extends Definition
  ? UnlessTag<T, Readable<T>>
  : T extends View<infer M>
    ? [ViewObject<M>]
    : T extends Term<"write", infer C>
      ? UnlessTag<C, Writable<C>>
      : T extends Term<"optional", infer C>
        ? UnlessTag<C, Readable<C> | undefined>
        : T extends Term<"optionalWrite", infer C>
          ? UnlessTag<C, Writable<C> | undefined>
          : [];

/** The arguments that a list of terms passes, before the entity. */
export type ArgumentsOf<T extends readonly unknown[]> = T extends readonly [infer First, ...infer Rest]
  ? [...TermArguments<First>, ...ArgumentsOf<Rest>]
  : T extends readonly []
    ? []
    : unknown[];

export type Row<T extends readonly unknown[]> = [...ArgumentsOf<T>, entity: Entity];

/** The components that a list of terms may write. */
export type WrittenBy<T> = T extends readonly (infer E)[]
  ? WrittenBy<E>
  : T extends View<infer M>
    ? WrittenBy<M[keyof M]>
    : T extends Term<"write" | "optionalWrite", infer C>
      ? C
      : never;

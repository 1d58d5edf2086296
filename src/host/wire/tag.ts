// The first word of a value in the wire: its Variant type, or List or Record for a serialized container.
export const Nil = 0;
export const Bool = 1;
export const Int = 2;
export const Float = 3;
export const String = 4;
export const NodePath = 22;
export const Rid = 23;
export const Object = 24;
export const Callable = 25;
export const Signal = 26;
export const Dictionary = 27;
export const Array = 28;
export const PackedByteArray = 29;
export const List = 64;
export const Record = 65;

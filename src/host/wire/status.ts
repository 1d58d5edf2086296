// The result of an operation: GDExtensionCallErrorType, extended by `Status` in native/wire.h.
export const Ok = 0;
export const InvalidMethod = 1;
export const InvalidArgument = 2;
export const TooManyArguments = 3;
export const TooFewArguments = 4;
export const InstanceIsNull = 5;
export const MethodNotConst = 6;
export const Freed = 16;
export const TooLarge = 17;
export const TooDeep = 18;
export const InvalidOperation = 19;

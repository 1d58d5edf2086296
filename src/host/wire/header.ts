// The indices of the wire's header words: `Header` in native/wire.h.
export const Base = 0;
export const End = 1;
/** The operation in a request, its status in a response. */
export const Status = 2;
export const FirstOperand = 3;
export const SecondOperand = 4;
export const ValueCount = 5;

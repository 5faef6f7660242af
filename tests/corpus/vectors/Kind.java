package vectors;

/** What an {@link Operation} does. */
public enum Kind { UNARY, BINARY, TERNARY, COMPARE, REDUCE, CONVERT, MASKS, MOVES, MEMORY, CARRIED }

package dev.kermes.dist.raft;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one key does when commands come one at a time. A state is a list of strings, and starts empty. */
enum Model {
    /** The state is the value. */
    REGISTER {
        @Override
        @Nullable
        List<String> next(List<String> state, Operation operation) {
            String value = state.isEmpty() ? Operation.NIL : state.get(0);
            return switch (operation.name()) {
                case "write" -> operation.arguments();
                case "swap" -> operation.allows(value) ? operation.arguments() : null;
                case "compare-and-set" -> {
                    boolean equal = state.contains(operation.argument(0));
                    yield !operation.allows(equal ? "OK" : Operation.NIL)
                            ? null
                            : equal ? List.of(operation.argument(1)) : state;
                }
                default -> operation.allows(value) ? state : null;
            };
        }
    },

    /** A register that may expire at any time, since clocks jump. But what has gone never comes back. */
    LEASE {
        @Override
        @Nullable
        List<String> next(List<String> state, Operation operation) {
            boolean isGone = operation.name().equals("read") && operation.allows(Operation.NIL);
            return isGone ? List.of() : REGISTER.next(state, operation);
        }
    },

    LIST {
        @Override
        @Nullable
        List<String> next(List<String> state, Operation operation) {
            return switch (operation.name()) {
                case "push" ->
                    operation.allows(state.size() + 1)
                            ? Stream.concat(state.stream(), operation.arguments().stream())
                                    .toList()
                            : null;
                case "pop" ->
                    operation.allows(state.isEmpty() ? Operation.NIL : state.get(0))
                            ? state.stream().skip(1).toList()
                            : null;
                default -> operation.allows(state) ? state : null;
            };
        }
    },

    /** The state is the holder. */
    LOCK {
        @Override
        @Nullable
        List<String> next(List<String> state, Operation operation) {
            if (operation.name().equals("release")) {
                boolean holds = state.equals(operation.arguments());
                return !operation.allows(holds ? 1 : 0) ? null : holds ? List.of() : state;
            }
            boolean granted = operation.isKnown() ? !operation.allows(Operation.NIL) : state.isEmpty();
            return granted != state.isEmpty() ? null : granted ? operation.arguments() : state;
        }
    };

    /** The state after the operation, or null if it cannot have given its result in this one. */
    abstract @Nullable List<String> next(List<String> state, Operation operation);

    /** A key's name begins with its model's. */
    static Model of(String key) {
        return valueOf(key.substring(0, key.indexOf(':')));
    }
}

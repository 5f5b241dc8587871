package dev.kermes.raft.store;

import java.io.IOException;

/** A member's files no longer hold all that it has promised the others, so it must not vote. */
final class DamageException extends IOException {
    DamageException(String what) {
        super(what);
    }
}

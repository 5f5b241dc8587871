package dev.kermes.server.testing;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;

/** A clock that a test can move on, and stop. Any thread may use it. */
public final class MovableClock implements InstantSource {
    private volatile InstantSource base;
    private volatile Duration ahead = Duration.ZERO;

    public MovableClock(InstantSource base) {
        this.base = base;
    }

    @Override
    public Instant instant() {
        return base.instant().plus(ahead);
    }

    public synchronized void advance(Duration duration) {
        if (duration.isNegative()) {
            throw new IllegalArgumentException("The clock cannot go back: " + duration);
        }
        ahead = ahead.plus(duration);
    }

    public synchronized void freeze() {
        base = InstantSource.fixed(base.instant());
    }
}

package dev.kermes.server.process;

import dev.kermes.protocol.files.SystemErrors;
import dev.kermes.server.config.BadSetting;
import dev.kermes.server.config.Config;
import dev.kermes.server.log.Log;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/** Applies {@code oom-score-adj}: how readily Linux kills this process when the machine runs out of memory. */
public final class OomScore {
    private static final Path FILE = Path.of("/proc/self/oom_score_adj");
    private static final long LIMIT = 1000;

    private final Config config;
    private final Log log;
    /** The score from before it was adjusted, for as long as it is. */
    private @Nullable Long original;

    private OomScore(Config config, Log log) {
        this.config = config;
        this.log = log;
    }

    /** Throws {@link BadSetting} if the score cannot be set, since the directive may be there to protect the server. */
    public static void follow(Config config, Log log) {
        OomScore score = new OomScore(config, log);
        config.oomScoreAdj.follow(mode -> score.apply());
        config.oomScoreAdjValues.follow(values -> score.apply());
        config.replicaof.follow(primary -> {
            try {
                score.apply();
            } catch (BadSetting logged) {
                // A failover must not depend on this.
            }
        });
    }

    private void apply() {
        String mode = config.oomScoreAdj.get();
        try {
            if (!mode.equals("no")) {
                long base = original != null
                        ? original
                        : Long.parseLong(Files.readString(FILE).strip());
                write(config.oomScoreAdjValues.get().get(config.replicaof.get().isEmpty() ? 0 : 1)
                        + (mode.equals("absolute") ? 0 : base));
                original = base;
            } else if (original != null) {
                write(original);
                original = null;
            }
        } catch (IOException e) {
            log.warning("Unable to write oom_score_adj: " + FILE + ": " + SystemErrors.reason(e));
            throw new BadSetting("Failed to set current oom_score_adj. Check server logs.");
        }
    }

    private static void write(long score) throws IOException {
        Files.writeString(FILE, Math.max(-LIMIT, Math.min(score, LIMIT)) + "\n", StandardOpenOption.WRITE);
    }
}

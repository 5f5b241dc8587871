package dev.kermes.server.consensus;

import dev.kermes.protocol.Version;
import dev.kermes.server.config.BadSetting;
import dev.kermes.server.config.Config;
import java.io.IOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ServiceLoader;

/** Finds the module {@code raft}: on the class path, or in its jar beside the server's. */
public final class RaftModule {
    private static final String JAR = "kermes-raft-" + Version.KERMES + ".jar";

    private RaftModule() {}

    public static Consensus load(Config config, Consensus.Dependencies server) {
        URL own = RaftModule.class.getProtectionDomain().getCodeSource().getLocation();
        try {
            ClassLoader loader = new URLClassLoader(new URL[] {new URL(own, JAR)}, RaftModule.class.getClassLoader());
            return ServiceLoader.load(Consensus.Factory.class, loader)
                    .findFirst()
                    .orElseThrow(RaftModule::missing)
                    .create(config, server);
        } catch (MalformedURLException e) {
            throw missing();
        }
    }

    /** A member that is started without {@code raft-members} would take writes as an empty primary. */
    public static void refuseMembersFolder(Config config) throws IOException {
        Path folder = config.dir.get().resolve("raft");
        // It has a log only once it has joined a group.
        if (Files.exists(folder.resolve("member")) && Files.exists(folder.resolve("log"))) {
            throw new IOException(folder + " holds the data of a member of a Raft group, but raft-members is not given."
                    + " Give it again. To run this server alone, SAVE while it is a member, and then move that folder"
                    + " away");
        }
    }

    private static BadSetting missing() {
        return new BadSetting("raft-members needs " + JAR + ", which comes with the program kermes-server");
    }
}

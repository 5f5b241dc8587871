package dev.kermes.server.consensus;

import dev.kermes.protocol.Version;
import dev.kermes.server.config.BadSetting;
import dev.kermes.server.config.Config;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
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

    private static BadSetting missing() {
        return new BadSetting("raft-members needs " + JAR + ", which comes with the program kermes-server");
    }
}

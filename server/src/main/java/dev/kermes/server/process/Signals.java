package dev.kermes.server.process;

import dev.kermes.server.config.Config;
import dev.kermes.server.config.Setting;
import dev.kermes.server.config.ShutdownOptions;
import dev.kermes.server.log.Log;
import java.io.File;
import java.lang.reflect.Proxy;
import java.util.function.Consumer;

/** Takes the signals over from the JVM, which would exit on each of them and could not say which one came. */
public final class Signals {
    private Signals() {}

    /** {@code shutDown} is given the setting that says how. */
    public static void handle(Config config, Log log, Consumer<Setting<ShutdownOptions>> shutDown) {
        try {
            on("TERM", () -> {
                log.warning("Received SIGTERM scheduling shutdown...");
                shutDown.accept(config.shutdownOnSigterm);
            });
            on("INT", () -> {
                log.warning("Received SIGINT scheduling shutdown...");
                shutDown.accept(config.shutdownOnSigint);
            });
            if (File.separatorChar == '/') { // Windows has no such signal.
                on("HUP", () -> log.verbose("Received SIGHUP, which is ignored"));
            }
        } catch (ReflectiveOperationException e) {
            log.warning("This JVM keeps signals to itself, so one will stop the server without a save");
        }
    }

    /** The JDK keeps these classes for want of others, but naming them is a compiler warning that cannot be silenced. */
    private static void on(String name, Runnable action) throws ReflectiveOperationException {
        Class<?> signal = Class.forName("sun.misc.Signal");
        Class<?> handler = Class.forName("sun.misc.SignalHandler");
        Object proxy = Proxy.newProxyInstance(
                Signals.class.getClassLoader(), new Class<?>[] {handler}, (self, method, sent) -> {
                    action.run();
                    return null;
                });
        signal.getMethod("handle", signal, handler)
                .invoke(null, signal.getConstructor(String.class).newInstance(name), proxy);
    }
}

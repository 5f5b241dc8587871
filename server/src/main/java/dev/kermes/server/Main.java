package dev.kermes.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kermes.server.config.BadSetting;
import dev.kermes.server.config.Config;
import dev.kermes.server.config.ConfigReader;
import dev.kermes.server.log.Log;
import dev.kermes.server.memory.Budget;
import java.io.PrintStream;
import java.time.InstantSource;
import java.util.List;

/** The kermes-server program. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        try {
            Config config = ConfigReader.read(List.of(arguments));
            Log log = new Log(new PrintStream(System.out, true, UTF_8)::println, InstantSource.system());
            KermesServer.start(config, Budget.bytes(), InstantSource.system(), log)
                    .awaitStop();
        } catch (BadSetting e) {
            System.err.println("kermes-server: " + Log.oneLine(e.reason()));
            System.exit(1);
        }
    }
}

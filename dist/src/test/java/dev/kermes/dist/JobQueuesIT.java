package dev.kermes.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.testkit.Outcome;
import dev.kermes.testkit.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Each queue squares the numbers up to 1,000 in a worker process, and every tenth job fails at first. The
 * programs in src/test/applications print, for each job, its result and the number of attempts that it took.
 */
class JobQueuesIT {
    private static final Path SOURCES = Path.of("src/test/applications").toAbsolutePath();

    /** Where .ci/run installs BullMQ. */
    private static final Path NODE_MODULES = Packaged.HOME.resolveSibling("bullmq/node_modules");

    /** The one that sees Debian's packages, whichever comes first on PATH. */
    private static final String PYTHON = "/usr/bin/python3";

    @TempDir
    private Path folder;

    @Test
    void bullMq() throws IOException {
        Programs.require("BullMQ", Files.isDirectory(NODE_MODULES.resolve("bullmq")));
        String node = Programs.require("node");
        finishesAllJobs(List.of(node, "squares.js", "work"), List.of(node, "squares.js", "submit"));
    }

    @Test
    void sidekiq() throws IOException {
        finishesAllJobs(
                List.of(Programs.require("sidekiq"), "--require", "./squares.rb"),
                List.of(Programs.require("ruby"), "squares.rb"));
    }

    @Test
    void celery() throws IOException {
        for (String module : List.of("celery", "redis")) {
            Programs.require("python3-" + module, Files.isDirectory(Path.of("/usr/lib/python3/dist-packages", module)));
        }
        finishesAllJobs(
                List.of(PYTHON, "-B", "-m", "celery", "--app", "squares", "worker", "--concurrency", "2"),
                List.of(PYTHON, "-B", "-c", "import squares; squares.submit()"));
    }

    private void finishesAllJobs(List<String> work, List<String> submit) throws IOException {
        Path log = folder.resolve("worker.log");
        try (Backend backend = new Backend(folder)) {
            Process worker = program(work, backend)
                    .redirectErrorStream(true)
                    .redirectOutput(log.toFile())
                    .start();
            try {
                Outcome outcome = Outcome.of("", program(submit, backend));
                assertThat(outcome.status())
                        .as("%s%s", outcome.err(), Files.readString(log))
                        .isZero();
                assertThat(outcome.out().lines())
                        .containsExactlyElementsOf(IntStream.rangeClosed(1, 1000)
                                .mapToObj(n -> n * n + " " + (n % 10 == 0 ? 2 : 1))
                                .toList());
                worker.destroy();
                assertThat(worker.onExit().join().exitValue()).isZero();
            } finally {
                worker.descendants().forEach(ProcessHandle::destroyForcibly);
                worker.destroyForcibly();
            }
            assertThat(Files.readString(log)).doesNotContain("ReplyError", "Redis::", "redis.exceptions");
            backend.assertNoErrorAndSameDataAfterACrash();
        }
    }

    private static ProcessBuilder program(List<String> command, Backend backend) {
        ProcessBuilder builder = new ProcessBuilder(command).directory(SOURCES.toFile());
        builder.environment().put("REDIS_URL", "redis://127.0.0.1:" + backend.port());
        builder.environment().put("NODE_PATH", NODE_MODULES.toString());
        return builder;
    }
}

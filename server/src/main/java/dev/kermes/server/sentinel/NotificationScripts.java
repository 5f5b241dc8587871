package dev.kermes.server.sentinel;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.log.Log.Level;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs the notification and reconfiguration scripts, and tries again those that exit with 1 or are killed. */
final class NotificationScripts {
    private static final int MAX_QUEUED = 256;
    private static final int MAX_RUNNING = 16;
    private static final int MAX_RUNS = 10;

    /** Java reports a signal as this plus its number, as shells do. */
    private static final int SIGNALLED = 128;

    private static final class Job {
        final List<String> words;

        @Nullable
        Process process;

        /** When it started, or when it may. */
        long startMs;

        int runs;
        boolean wasKilled;

        Job(List<String> words) {
            this.words = words;
        }
    }

    private final SentinelEnvironment environment;
    private final TiltClock clock;
    private final Path folder;
    private final List<Job> jobs = new ArrayList<>();

    NotificationScripts(SentinelEnvironment environment, TiltClock clock, Path folder) {
        this.environment = environment;
        this.clock = clock;
        this.folder = folder.toAbsolutePath();
    }

    boolean isProgram(String path) {
        try {
            Path file = folder.resolve(unicode(path));
            return Files.isRegularFile(file) && Files.isExecutable(file);
        } catch (InvalidPathException e) {
            return false;
        }
    }

    /** When the queue is full, the oldest that is not running makes room. */
    void add(List<String> words) {
        if (jobs.size() >= MAX_QUEUED) {
            jobs.stream().filter(job -> job.process == null).findFirst().ifPresent(jobs::remove);
        }
        jobs.add(new Job(words));
    }

    void tick() {
        jobs.removeIf(job -> job.process != null && settle(job, job.process));
        for (Iterator<Job> all = jobs.iterator(); all.hasNext() && runningCount() < MAX_RUNNING; ) {
            Job job = all.next();
            if (job.process == null && job.startMs <= clock.nowMs() && !start(job)) {
                all.remove();
            }
        }
    }

    int count() {
        return jobs.size();
    }

    long runningCount() {
        return jobs.stream().filter(job -> job.process != null).count();
    }

    void describe(RespWriter reply) {
        reply.array(jobs.size());
        for (Job job : jobs) {
            Process process = job.process;
            reply.map(5);
            reply.bulk("argv");
            reply.array(job.words.size());
            job.words.forEach(reply::bulk);
            reply.bulk("flags");
            reply.bulk(process == null ? "scheduled" : "running");
            reply.bulk("pid");
            reply.bulk(process == null ? 0 : process.pid());
            reply.bulk(process == null ? "run-delay" : "run-time");
            reply.bulk(process == null ? Math.max(0, -clock.since(job.startMs)) : clock.since(job.startMs));
            reply.bulk("retry-num");
            reply.bulk(job.runs);
        }
    }

    private boolean start(Job job) {
        List<String> command = new ArrayList<>(
                job.words.stream().map(NotificationScripts::unicode).toList());
        command.set(0, folder.resolve(command.get(0)).toString());
        try {
            Process process = new ProcessBuilder(command)
                    .directory(folder.toFile())
                    .redirectOutput(Redirect.DISCARD)
                    .redirectError(Redirect.DISCARD)
                    .start();
            process.getOutputStream().close();
            job.process = process;
            job.startMs = clock.nowMs();
            job.wasKilled = false;
            job.runs++;
            return true;
        } catch (IOException e) {
            environment.warn(String.valueOf(e.getMessage()));
            environment.publish(Level.WARNING, "-script-error", job.words.get(0) + " 0 2");
            return false;
        }
    }

    /** Returns whether the job is over. */
    private boolean settle(Job job, Process process) {
        if (process.isAlive()) {
            if (!job.wasKilled && clock.hasPassed(Period.SCRIPT_MAX_RUNTIME, job.startMs)) {
                job.wasKilled = true;
                environment.publish(Level.WARNING, "-script-timeout", job.words.get(0) + " " + process.pid());
                process.destroyForcibly();
            }
            return false;
        }
        int status = process.exitValue();
        boolean signalled = status > SIGNALLED && status <= SIGNALLED + 64;
        if ((signalled || status == 1) && job.runs < MAX_RUNS) {
            job.process = null;
            job.startMs = clock.nowMs() + (clock.ms(Period.SCRIPT_RETRY_DELAY) << (job.runs - 1));
            return false;
        }
        if (status != 0) {
            String cause = signalled ? (status - SIGNALLED) + " 0" : "0 " + status;
            environment.publish(Level.WARNING, "-script-error", job.words.get(0) + " " + cause);
        }
        return true;
    }

    private static String unicode(String bytes) {
        return new String(bytes.getBytes(ISO_8859_1), UTF_8);
    }
}

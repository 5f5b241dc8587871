package dev.kermes.checkrdb;

import dev.kermes.protocol.files.DataFiles;
import dev.kermes.protocol.files.FileWindow;
import dev.kermes.protocol.rdb.Rdb;
import dev.kermes.repair.FunctionLibraries;
import dev.kermes.repair.InputFile;
import dev.kermes.repair.OutputFile;
import dev.kermes.repair.RepairRefusedException;
import dev.kermes.repair.RepairReport;
import dev.kermes.repair.RepairTool;
import dev.kermes.repair.ReportText;
import dev.kermes.repair.Streams;
import dev.kermes.repair.export.JsonExport;
import dev.kermes.repair.export.RespExport;
import dev.kermes.repair.snapshot.SnapshotCheck;
import dev.kermes.repair.snapshot.SnapshotSalvage;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** kermes-check-rdb. */
@Command(
        name = "kermes-check-rdb",
        customSynopsis = "kermes-check-rdb [OPTION...] FILE",
        description =
                "Verifies and summarises an RDB snapshot, and salvages, converts or exports it. FILE never changes.",
        exitCodeList = {"0:The input is valid, or OUT was written.", "1:Anything else."},
        footerHeading = "%nExamples:%n",
        footer = {
            "  # Verify a snapshot, and see what it holds",
            "  kermes-check-rdb dump.rdb",
            "  # Verify a compressed backup as it is fetched",
            "  ssh backups cat dump.rdb.gz | kermes-check-rdb -",
            "  # Keep the intact keys of a damaged one",
            "  kermes-check-rdb --salvage --output salvaged.rdb dump.rdb",
            "  # Convert one of Redis 8 for Valkey 9",
            "  kermes-check-rdb --rdb-version 80 --output valkey.rdb dump.rdb",
            "  # Load one into a running server",
            "  kermes-check-rdb --export resp dump.rdb | kermes-cli --pipe"
        })
public final class Main extends RepairTool {
    enum Format {
        JSON,
        RESP
    }

    @Parameters(paramLabel = "FILE", description = "The snapshot, which may be gzip or a pipe. - is standard input.")
    private Path input = Path.of("");

    @Option(names = "--salvage", description = "Write every intact key of a damaged file to OUT.")
    private boolean salvage;

    @Option(
            names = "--rdb-version",
            paramLabel = "N",
            description = "Write OUT in RDB version N: 6 for Redis 2.6, 7 for 3.2, 8 for 4, 9 for 5 and 6, 10 for 7.0,"
                    + " 11 for 7.2 and Valkey 7 and 8, 12 for 7.4 to 8.4, 13 for 8.6, 14 for 8.8, 80 for Valkey 9.")
    private @Nullable Integer version;

    @Option(
            names = "--drop-type",
            paramLabel = "NAME",
            description = "Write OUT without the keys, aux data and key metadata of this type, as the report names it."
                    + " May be repeated, and given with --rdb-version.")
    private List<String> unwanted = new ArrayList<>();

    @Option(
            names = "--export",
            paramLabel = "json|resp",
            description = "Write the contents to stdout or OUT, as JSON or as commands for kermes-cli --pipe.")
    private @Nullable Format export;

    public Main(Streams streams) {
        super(streams);
    }

    public static void main(String[] arguments) {
        System.exit(new Main(Streams.standard()).run(arguments));
    }

    @Override
    protected boolean printsData() {
        return export != null && output == null;
    }

    @Override
    protected boolean work() throws IOException {
        boolean onlyChecks = validateOptions();
        InputFile source = inputs.open(input);
        try (FileWindow file = source.open();
                FunctionLibraries libraries = new FunctionLibraries()) {
            SnapshotSummary summary = new SnapshotSummary();
            SnapshotCheck check = SnapshotCheck.of(file, summary, libraries);
            report.set("file", file.name());
            report.set("version", check.version());
            report.set("keys", check.keys());
            report.set("valid", check.isIntact() && !source.hasGzipFault());
            if (onlyChecks && check.version() > 0) {
                report.say(file.name() + ": " + ReportText.version(check.version()) + ", "
                        + ReportText.count(file.size(), "byte") + ", " + ReportText.count(check.keys(), "key")
                        + (check.end() < 0 ? " before the fault" : ""));
                summary.reportTo(report);
            }
            source.reportTo(report);
            check.reportTo(report);
            libraries.reportTo(report);
            if (check.end() >= 0 && check.end() < file.size()) {
                report.notice("the " + ReportText.count(file.size() - check.end(), "byte") + " after offset "
                        + check.end() + " are no part of the snapshot; if this is an AOF, use kermes-check-aof");
            }
            if (salvage) {
                return salvage(source, check);
            }
            return (check.isIntact() && !source.hasGzipFault())
                    ? use(source, file, check)
                    : advise(source, file, check);
        }
    }

    private boolean converts() {
        return version != null || !unwanted.isEmpty();
    }

    /** Returns whether nothing but the check was asked for. */
    private boolean validateOptions() throws RepairRefusedException {
        int tasks = (salvage ? 1 : 0) + (converts() ? 1 : 0) + (export != null ? 1 : 0);
        if (tasks > 1 || (tasks == 0 && output != null)) {
            throw new RepairRefusedException("give one of --salvage, --export, and --rdb-version or --drop-type");
        }
        if (salvage || converts()) {
            requireOutput(salvage ? "--salvage" : version != null ? "--rdb-version" : "--drop-type");
        }
        if (version != null && !VersionConversion.writes(version)) {
            throw new RepairRefusedException("--rdb-version takes " + VersionConversion.OLDEST_VERSION + " to "
                    + Rdb.NEWEST_VERSION + ", or " + Rdb.VALKEY_VERSION + " for Valkey 9");
        }
        return tasks == 0;
    }

    private boolean use(InputFile source, FileWindow file, SnapshotCheck check) throws IOException {
        if (converts()) {
            return convert(
                    source,
                    file,
                    version != null ? version : Math.max(check.version(), VersionConversion.OLDEST_VERSION));
        }
        if (export != null) {
            export(source, export);
        } else {
            report.say((check.isVerified() ? "The checksum matches. " : "") + "The file is valid.");
        }
        return true;
    }

    private boolean advise(InputFile source, FileWindow file, SnapshotCheck check) throws IOException {
        if (check.version() == 0 && (file.at(0) == '*' || file.at(0) == '#')) {
            report.remedy("this looks like an AOF, which has its own tool", "kermes-check-aof", argumentFor(input));
        } else if (!check.isForeign()
                && (check.version() > 0 || check.isCertain() || SnapshotCheck.hasTraces(file, file.size()))) {
            SnapshotSalvage.Result trial =
                    salvage(source, check, OutputStream.nullOutputStream(), null, RepairReport.discarded());
            if (trial.keys() > 0) {
                report.remedy(
                        "a salvage keeps " + describe(trial),
                        command(input, "--salvage", "--output", OutputFile.freeName("salvaged", ".rdb")));
            }
        }
        report.say(check.isForeign() ? ReportText.FOREIGN : "The file is not valid.");
        return false;
    }

    private boolean salvage(InputFile source, SnapshotCheck check) throws IOException {
        Path target = requireOutput("--salvage");
        try (OutputFile out = new OutputFile(target)) {
            SnapshotSalvage.Result result = salvage(source, check, out.stream(), DataFiles.folderOf(target), report);
            if (result.keys() == 0 && !check.isIntact()) {
                throw new RepairRefusedException("no intact key was found in " + input + ", so nothing was written");
            }
            out.commit();
            report.set("keptKeys", result.keys());
            report.set("doubtfulKeys", result.doubtful());
            wrote(target, "keeps " + describe(result));
            report.say("To use it, stop the server, move the old file away, and give this one its name.");
            return true;
        }
    }

    private static SnapshotSalvage.Result salvage(
            InputFile source, SnapshotCheck check, OutputStream out, @Nullable Path spillFolder, RepairReport report)
            throws IOException {
        try (FileWindow file = source.openForSalvage(check.firstFault())) {
            SnapshotSalvage.Result result = SnapshotSalvage.run(file, check, null, out, spillFolder, report);
            return source.mayBeGarbled() && !check.isCertain() ? result.allInDoubt() : result;
        }
    }

    private boolean convert(InputFile source, FileWindow file, int version) throws IOException {
        Path target = requireOutput("--rdb-version");
        try (OutputFile out = new OutputFile(target);
                FileWindow again = source.open()) {
            long misfits = new VersionConversion(file, again, version, unwanted, out.stream(), report).run();
            if (misfits > 0) {
                throw new RepairRefusedException("version " + version + " cannot hold "
                        + ReportText.count(misfits, "record") + " of the file, so nothing was written");
            }
            out.commit();
            return wrote(target, "is in " + ReportText.version(version));
        }
    }

    private void export(InputFile source, Format format) throws IOException {
        try (OutputFile out = output == null ? null : new OutputFile(output)) {
            OutputStream stream = out != null ? out.stream() : new BufferedOutputStream(streams.out(), 64 << 10);
            if (format == Format.JSON) {
                JsonExport.write(source, stream);
            } else {
                RespExport.write(source, stream, report);
            }
            stream.flush();
            if (out != null && output != null) {
                out.commit();
                wrote(output, "holds the export");
            }
        }
    }

    private static String describe(SnapshotSalvage.Result result) {
        return ReportText.keys(result.keys(), result.doubtful()) + ", and loses "
                + ReportText.count(result.lostBytes(), "byte");
    }
}

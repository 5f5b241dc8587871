# Shared by the launchers, which set $lib to this folder. Nothing on the usual way starts another process.

# launch MODULE MAIN_CLASS JVM_OPTIONS [ARGUMENT...] replaces the shell with the JVM, so that signals reach it.
launch() {
    jar=$lib/kermes-$1-${project.version}.jar main=$2 options=$3
    shift 3
    find_java
    set -f
    exec "$java" -XX:+UseSerialGC -XX:-UsePerfData -Xshare:auto --enable-native-access=ALL-UNNAMED \
        $options $KERMES_JAVA_OPTS -cp "$jar" "$main" "$@"
}

# launch_client MAIN_CLASS [ARGUMENT...] does the same for a program of the shell module, with the quickest start.
launch_client() {
    jar=$lib/kermes-shell-${project.version}.jar archive=$lib/kermes-shell.jsa terminals=
    find_java
    for stream in 0 1 2; do
        [ -t $stream ] && terminals=$terminals$stream
    done
    # Java 17 takes ready-made objects from an archive only under G1, and not its module graph under
    # --enable-native-access, which only a terminal needs. The JVM's own warnings would go to standard output.
    options="-XX:+UseG1GC -Xmn16m -XX:TieredStopAtLevel=1 -XX:-UsePerfData -Xlog:disable -Dkermes.terminals=$terminals"
    [ -n "$terminals" ] && options="$options --enable-native-access=ALL-UNNAMED"
    # Naming Linux's own provider spares a search through every jar.
    [ -d /proc/self/fdinfo ] &&
        options="$options -Djava.nio.channels.spi.SelectorProvider=sun.nio.ch.EPollSelectorProvider"
    archive_fits || make_archive </dev/null >/dev/null 2>&1
    set -- -cp "$jar" "$@"
    [ -s "$archive" ] && archive_fits && set -- "-XX:SharedArchiveFile=$archive" "$@"
    set -f
    exec "$java" $options $KERMES_JAVA_OPTS "$@"
}

find_java() {
    IFS=:
    for folder in ${JAVA_HOME:+"$JAVA_HOME/bin"} $PATH; do
        java=$folder/java
        [ -f "$java" ] && [ -x "$java" ] && unset IFS && return
    done
    echo "Kermes needs Java 17 or later: install a JDK, or set JAVA_HOME." >&2
    exit 1
}

# A JVM that cannot use the archive it is given starts with none, not even its own, so that is worth finding out.
# The stamp names the JVM and the folder that the archive was made for, and has the time of that JVM.
archive_fits() {
    [ -r "$archive.stamp" ] && { read -r its_java && read -r its_lib; } <"$archive.stamp" &&
        [ "$its_java" -ef "$java" ] && [ "$its_lib" -ef "$lib" ] || return
    [ "$java" -nt "$archive.stamp" ] || [ "$java" -ot "$archive.stamp" ] && return 1
    for file in "$lib"/*.jar; do
        [ "$file" -nt "$archive" ] && return 1
    done
    return 0
}

# Saves the classes that a rehearsal loads, ready to be mapped. If that fails, an empty archive says not to try again.
make_archive() (
    unset REDISCLI_AUTH
    [ -w "$lib" ] && home=$(CDPATH= cd -- "$lib" && pwd -P) && work=$(mktemp -d "$archive.XXXXXX") || exit
    trap 'rm -rf "$work"' EXIT
    trap exit HUP INT TERM
    jar=$home/kermes-shell-${project.version}.jar
    "$java" $options "-XX:DumpLoadedClassList=$work/classes" -cp "$jar" dev.kermes.shell.Rehearsal &&
        "$java" -XX:+UseG1GC -Xshare:dump "-XX:ExtraSharedClassListFile=$work/classes" \
            "-XX:SharedArchiveFile=$work/archive" -cp "$jar" || { rm -f "$work/archive" && : >"$work/archive"; }
    printf '%s\n' "$(readlink -f -- "$java")" "$home" >"$work/stamp" && touch -r "$java" "$work/stamp" &&
        mv -f "$work/archive" "$archive" && mv -f "$work/stamp" "$archive.stamp"
)

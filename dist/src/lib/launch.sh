# Shared by the launchers, which set $lib to this folder.

# launch MODULE MAIN_CLASS JVM_OPTIONS [ARGUMENT...] replaces the shell with the JVM, so that signals reach it.
launch() {
    jar=$lib/kermes-$1-${project.version}.jar main=$2 options=$3
    shift 3
    java=java
    [ -x "$JAVA_HOME/bin/java" ] && java=$JAVA_HOME/bin/java
    if ! command -v "$java" >/dev/null; then
        echo "Kermes needs Java 17 or later: install a JDK, or set JAVA_HOME." >&2
        exit 1
    fi
    set -f
    exec "$java" -XX:+UseSerialGC -XX:-UsePerfData -Xshare:auto --enable-native-access=ALL-UNNAMED \
        $options $KERMES_JAVA_OPTS -cp "$jar" "$main" "$@"
}

# launch_client MAIN_CLASS [ARGUMENT...] starts a program of the shell module, and tells it which streams are terminals.
launch_client() {
    main=$1 terminals=
    shift
    for stream in 0 1 2; do
        [ -t $stream ] && terminals=$terminals$stream
    done
    launch shell "$main" "-XX:TieredStopAtLevel=1 -Xmn16m -Dkermes.terminals=$terminals" "$@"
}

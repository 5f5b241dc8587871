# The JVM refuses to start on options that contradict each other, so the launcher's give way to the user's.

# Sets $jvm_options to $options and KERMES_JAVA_OPTS, and $own_archive if the launcher's archive should stay out.
merge_options() {
    collector= overruled= max_heap= min_heap= young= free_ratio= own_archive= jvm_options=
    set -f
    # In the order in which the JVM reads them.
    note_options $JAVA_TOOL_OPTIONS $JDK_JAVA_OPTIONS $KERMES_JAVA_OPTS $_JAVA_OPTIONS
    for option in $options; do
        clashes "$option" || jvm_options="$jvm_options $option"
    done
    jvm_options="$jvm_options $KERMES_JAVA_OPTS"
    for option in $overruled; do
        [ "$option" = "$collector" ] || jvm_options="$jvm_options -XX:-$option"
    done
    # ZGC cannot map an archive with compressed pointers, and the JDK has one without.
    [ "$collector" != UseZGC ] || own_archive=yes
}

note_options() {
    for option; do
        option=${option#[\"\']}
        option=${option%[\"\']}
        case $option in
        @*) note_file "${option#@}" ;;
        -XX:VMOptionsFile=*) note_file "${option#*=}" ;;
        -XX:+UseSerialGC | -XX:+UseParallelGC | -XX:+UseG1GC | -XX:+UseZGC | -XX:+UseShenandoahGC | -XX:+UseEpsilonGC)
            overruled="$overruled $collector" collector=${option#*+}
            ;;
        -XX:+AggressiveHeap) overruled="$overruled $collector" collector=UseParallelGC ;;
        -Xmx* | -XX:MaxHeapSize=*) size_of "$option" && max_heap=$size ;;
        -Xms* | -XX:InitialHeapSize=* | -XX:MinHeapSize=*) size_of "$option" && min_heap=$size ;;
        -Xmn* | -XX:NewSize=* | -XX:MaxNewSize=*) young=yes ;;
        -XX:M??HeapFreeRatio=*) free_ratio=yes ;;
        -Xshare:o* | -Xshare:dump | -XX:SharedArchiveFile=* | -XX:ArchiveClassesAtExit=* | -XX:AOT*) own_archive=yes ;;
        esac
    done
}

# A file of options cannot name another.
note_file() {
    [ -f "$1" ] && note_options $(command -p sed -e 's/#.*//' -e 's/[[:space:]]/ /g' -e 's/@//g' \
        -e 's/VMOptionsFile//g' <"$1")
}

clashes() {
    case $1 in
    -XX:+UseSerialGC | -XX:+UseG1GC) [ -n "$collector" ] ;;
    -Xmx*) [ -n "$max_heap" ] || { size_of "$1" && [ "${min_heap:-0}" -gt "$size" ]; } ;;
    -Xms*) [ -n "$min_heap" ] || { size_of "$1" && [ "${max_heap:-$size}" -lt "$size" ]; } ;;
    -Xmn*) [ -n "$young" ] || { size_of "$1" && [ -n "$max_heap" ] && [ "$max_heap" -le "$size" ]; } ;;
    -XX:M??HeapFreeRatio=*) [ -n "$free_ratio" ] ;;
    *) false ;;
    esac
}

# Sets $size to the bytes in an option such as -Xmx64m. It fails on other forms, which the JVM judges.
size_of() {
    size=${1#-Xm?}
    size=${size#*=}
    case ${size%[kKmMgGtT]} in '' | 0* | *[!0-9]*) return 1 ;; esac
    case $size in
    *[kK]) size=$((${size%?} << 10)) ;;
    *[mM]) size=$((${size%?} << 20)) ;;
    *[gG]) size=$((${size%?} << 30)) ;;
    *[tT]) size=$((${size%?} << 40)) ;;
    esac
}

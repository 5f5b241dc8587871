# Java 17 misses a cgroup's memory limit that is set on a parent group (JDK-8322420), and any on a kernel that lists no
# memory controller in /proc/cgroups (JDK-8349988). It would then size its heap for the whole machine. The server's
# ControlGroups reads the same files.

# find_memory_limit [ROOT] sets $memory_limit to the lowest limit on this process's group or any above it, in bytes, if
# that is below the machine's memory. ROOT stands for /.
find_memory_limit() {
    memory_limit= proc=$1/proc
    [ -r "$proc/self/cgroup" ] && read -r _ lowest _ <"$proc/meminfo" || return 0
    lowest=$((lowest * 1024))
    while IFS=: read -r _ controllers group; do
        case ,$controllers, in
        ,,) limit_under "$1" '* - cgroup2 *' memory.max ;;
        *,memory,*) limit_under "$1" '* - cgroup *[ ,]memory*' memory.limit_in_bytes ;;
        esac
    done <"$proc/self/cgroup"
}

# limit_under ROOT MOUNT_PATTERN FILE looks in $group's folder of each such mount, and in the folders above it.
limit_under() {
    while read -r _ _ _ mounted top rest; do
        case " $rest" in $2) ;; *) continue ;; esac
        # A container sees its own group at the mount point, and may be told its name on the host.
        case $group/ in "${mounted%/}"/*) below=${group#"${mounted%/}"} ;; *) below= ;; esac
        while :; do
            file=$1$top$below/$3
            [ -r "$file" ] && read -r limit <"$file" && [ "$limit" -lt "$lowest" ] 2>/dev/null &&
                lowest=$limit memory_limit=$limit
            [ -n "$below" ] || break
            below=${below%/*}
        done
    done <"$proc/self/mountinfo"
}

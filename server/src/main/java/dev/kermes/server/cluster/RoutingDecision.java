package dev.kermes.server.cluster;

import dev.kermes.protocol.catalogue.CommandSpec;

/** Whether this node serves a request, with the errors that a client and a script get if it does not. */
enum RoutingDecision {
    HERE("", ""),
    MOVED("MOVED", "Script attempted to access a non local key in a cluster node"),
    ASK("ASK", "Script attempted to access a non local key in a cluster node"),
    CROSS_SLOT(
            "CROSSSLOT Keys in request don't hash to the same slot",
            "Command '%s' in script attempted to access keys that don't hash to the same slot"),
    /** Some of the keys have moved, and some have not. */
    SPLIT(
            "TRYAGAIN Multiple keys request during rehashing of slot",
            "Unable to execute command '%s' in script because undeclared keys were accessed during rehashing of the slot"),
    DOWN("CLUSTERDOWN The cluster is down", "Script attempted to execute a command while the cluster is down"),
    DOWN_FOR_WRITES(
            "CLUSTERDOWN The cluster is down and only accepts read commands",
            "Script attempted to execute a write command while the cluster is down and readonly"),
    UNSERVED("CLUSTERDOWN Hash slot not served", "Script attempted to access a slot not served");

    final String error;
    private final String scriptError;

    RoutingDecision(String error, String scriptError) {
        this.error = error;
        this.scriptError = scriptError;
    }

    String inScript(CommandSpec spec) {
        return "ERR " + scriptError.replace("%s", spec.label());
    }
}

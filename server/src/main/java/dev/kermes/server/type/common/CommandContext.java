package dev.kermes.server.type.common;

import dev.kermes.server.command.Handlers;
import dev.kermes.server.config.Config;
import dev.kermes.server.dispatch.Blocking;
import dev.kermes.server.dispatch.CommandExecutor;
import dev.kermes.server.value.EncodingLimits;

/**
 * What the commands of a type are made from.
 *
 * @param heapShare the most bytes of the heap that one value may take on its way through
 */
public record CommandContext(
        Handlers handlers,
        Config config,
        EncodingLimits limits,
        Blocking blocking,
        CommandExecutor executor,
        long heapShare) {}

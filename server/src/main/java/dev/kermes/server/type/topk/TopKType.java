package dev.kermes.server.type.topk;

import dev.kermes.protocol.rdb.topk.TopKReader;
import dev.kermes.server.type.common.CommandContext;
import dev.kermes.server.type.sketch.SketchType;
import dev.kermes.server.value.Cell;

/** Top-K lists. */
public final class TopKType extends SketchType<TopK> {
    public static final TopKType TOP_K = new TopKType();

    private TopKType() {
        super(TopKReader.FORMAT, 29, 30);
    }

    @Override
    public void register(CommandContext context) {
        new TopKCommands(context).register(context.handlers());
    }

    @Override
    public TopK view(Cell cell) {
        return cell.view(TopK.class, TopK::new);
    }
}

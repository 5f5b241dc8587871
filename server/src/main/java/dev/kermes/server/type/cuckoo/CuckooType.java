package dev.kermes.server.type.cuckoo;

import dev.kermes.protocol.rdb.cuckoo.CuckooShape;
import dev.kermes.server.type.common.CommandContext;
import dev.kermes.server.type.sketch.SketchType;
import dev.kermes.server.value.Cell;

/** Cuckoo filters. One exports the chunks of CF.SCANDUMP. */
public final class CuckooType extends SketchType<CuckooFilter> {
    public static final CuckooType CUCKOO_FILTER = new CuckooType();

    private CuckooType() {
        super(CuckooShape.FORMAT, 26);
    }

    @Override
    public void register(CommandContext context) {
        new CuckooCommands(context).register(context.handlers());
    }

    @Override
    public CuckooFilter view(Cell cell) {
        return cell.view(CuckooFilter.class, CuckooFilter::new);
    }
}

package dev.kermes.server.type.cms;

import dev.kermes.protocol.rdb.cms.CmsShape;
import dev.kermes.server.type.common.CommandContext;
import dev.kermes.server.type.sketch.SketchType;
import dev.kermes.server.value.Cell;

/** Count-min sketches. */
public final class CmsType extends SketchType<CountMinSketch> {
    public static final CmsType COUNT_MIN_SKETCH = new CmsType();

    private CmsType() {
        super(CmsShape.FORMAT, 27, 28);
    }

    @Override
    public void register(CommandContext context) {
        new CmsCommands(context).register(context.handlers());
    }

    @Override
    public CountMinSketch view(Cell cell) {
        return cell.view(CountMinSketch.class, CountMinSketch::new);
    }
}

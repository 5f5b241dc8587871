package dev.kermes.server.scripting;

import dev.kermes.server.scripting.Stack.LuaType;

/**
 * What an encoder needs to choose between an array and a map.
 *
 * @param highest the highest key if all are whole numbers from 1 up, and otherwise 0
 */
record TableShape(int pairs, double highest) {
    /** Looks at the table on top of the stack. */
    static TableShape of(Stack stack) {
        int pairs = 0;
        double highest = 0;
        boolean positions = true;
        for (stack.pushNil(); stack.next(); stack.pop(1)) {
            pairs++;
            if (positions) {
                double key = stack.type(-2) == LuaType.NUMBER ? stack.number(-2) : 0;
                positions = key >= 1 && key == Math.rint(key);
                highest = Math.max(highest, key);
            }
        }
        return new TableShape(pairs, positions ? highest : 0);
    }
}

package dev.kermes.server.scripting;

import dev.kermes.server.scripting.Stack.LuaType;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One call of {@code redis.register_function}, with two arguments or a table of named ones. */
final class Registration {
    private static final String FUNCTION = "redis.register_function";

    private final Stack stack;
    private final Set<CompiledScript.Flag> flags = EnumSet.noneOf(CompiledScript.Flag.class);
    private @Nullable String name;
    private @Nullable String description;

    /** The callback's place on the stack, or 0. */
    private int callback;

    Registration(Stack stack) {
        this.stack = stack;
    }

    void addTo(@Nullable Library library, LuaArguments arguments) {
        if (library == null) {
            throw error(FUNCTION + " can only be called on FUNCTION LOAD command");
        }
        switch (arguments.count()) {
            case 1 -> readNamed(arguments);
            case 2 -> {
                name = text(arguments.push(1), "first argument to ");
                readCallback(arguments.push(2), "second argument to ");
            }
            default -> throw error("wrong number of arguments to " + FUNCTION);
        }
        if (name == null || callback == 0) {
            throw error(FUNCTION + " must get a " + (name == null ? "function name" : "callback") + " argument");
        }
        if (!Library.isName(name)) {
            throw ScriptError.reply(Library.BAD_NAME);
        }
        if (library.functions().containsKey(Library.key(name))) {
            throw error("Function already exists in the library");
        }
        stack.pushCopy(callback);
        CompiledScript script = new CompiledScript(name, stack.keep(), flags, null);
        library.functions().put(Library.key(name), new Library.Function(script, description));
    }

    private void readNamed(LuaArguments arguments) {
        if (arguments.push(1) != LuaType.TABLE) {
            throw error("calling " + FUNCTION
                    + " with a single argument is only applicable to Lua table (representing named arguments).");
        }
        stack.pushNil();
        int kept = stack.top();
        stack.pushCopy(-2);
        for (stack.pushNil(); stack.next(); stack.pop(1)) {
            if (stack.type(-2) != LuaType.STRING) {
                throw error("named argument key given to " + FUNCTION + " is not a string");
            }
            LuaType type = stack.type(-1);
            switch (stack.string(-2).toString().toLowerCase(Locale.ROOT)) {
                case "function_name" -> name = text(type, "function_name argument given to ");
                case "description" -> description = text(type, "description argument given to ");
                case "flags" -> readFlags(type);
                case "callback" -> {
                    readCallback(type, "callback argument given to ");
                    stack.copyTo(kept);
                    callback = kept;
                }
                default -> throw error("unknown argument given to " + FUNCTION);
            }
        }
    }

    private String text(LuaType type, String which) {
        if (type != LuaType.STRING && type != LuaType.NUMBER) {
            throw error(which + FUNCTION + " must be a string");
        }
        return stack.string(-1).toString();
    }

    private void readCallback(LuaType type, String which) {
        if (type != LuaType.FUNCTION) {
            throw error(which + FUNCTION + " must be a function");
        }
        callback = stack.top();
    }

    private void readFlags(LuaType type) {
        if (type != LuaType.TABLE) {
            throw error("flags argument to " + FUNCTION + " must be a table representing function flags");
        }
        for (int position = 1; stack.pushItem(position) != LuaType.NIL; position++) {
            String label = stack.type(-1) == LuaType.STRING ? stack.string(-1).toString() : "";
            CompiledScript.Flag flag = CompiledScript.Flag.of(label.toLowerCase(Locale.ROOT));
            if (flag == null) {
                throw error("unknown flag given");
            }
            flags.add(flag);
            stack.pop(1);
        }
        stack.pop(1);
    }

    private static ScriptError error(String complaint) {
        return ScriptError.reply("ERR " + complaint);
    }
}

package dev.kermes.server.scripting;

import com.badlogic.gdx.utils.SharedLibraryLoader;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicReference;
import party.iroiro.luajava.lua51.Lua51;
import party.iroiro.luajava.lua51.Lua51Natives;

/**
 * Loads Lua's native library in LuaJava's stead. Its own loader runs what it finds under a predictable name in the
 * temporary folder or the working folder, where another user may have put it, and has no setting that stops this.
 */
final class NativeLua {
    /** The launchers name the folder that an installation has the library in. */
    private static final String FOLDER_PROPERTY = "kermes.lua.path";

    private NativeLua() {}

    /** Throws a {@link LinkageError} that says why, if the library cannot be loaded. */
    static Lua51 newState() {
        try {
            AtomicReference<String> loaded = loadedMark();
            synchronized (loaded) {
                if (loaded.get() == null) {
                    Path file = load(new SharedLibraryLoader().mapLibraryName("lua51"));
                    bind();
                    loaded.set(file.toString());
                }
            }
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("this version of LuaJava does not fit: " + e, e);
        }
        return new Lua51();
    }

    private static Path load(String name) {
        String folder = System.getProperty(FOLDER_PROPERTY);
        if (folder == null || !Files.exists(Path.of(folder, name))) {
            return loadFromJar(name);
        }
        Path file = Path.of(folder, name).toAbsolutePath();
        System.load(file.toString());
        return file;
    }

    /** By way of a new file, which has a random name and is this user's alone. */
    private static Path loadFromJar(String name) {
        InputStream library = Lua51.class.getClassLoader().getResourceAsStream(name);
        if (library == null) {
            throw new LinkageError("there is no " + name + " for this system");
        }
        try (library) {
            Path file = Files.createTempFile("kermes-", "-" + name).toAbsolutePath();
            try {
                try (OutputStream out = Files.newOutputStream(file)) {
                    library.transferTo(out);
                }
                System.load(file.toString());
                return file;
            } finally {
                file.toFile().delete();
            }
        } catch (IOException | UnsatisfiedLinkError e) {
            throw new LinkageError("java.io.tmpdir must be a writable folder that is not mounted noexec: " + e, e);
        }
    }

    /** LuaJava leaves its loader alone once this holds a path. */
    @SuppressWarnings("unchecked")
    private static AtomicReference<String> loadedMark() throws ReflectiveOperationException {
        Field field = Lua51Natives.class.getDeclaredField("loaded");
        field.setAccessible(true);
        return (AtomicReference<String>) field.get(null);
    }

    private static void bind() throws ReflectiveOperationException {
        Method method = Lua51Natives.class.getDeclaredMethod("initBindings");
        method.setAccessible(true);
        if ((int) method.invoke(null) != 0) {
            throw new LinkageError("it does not find LuaJava's classes");
        }
    }
}

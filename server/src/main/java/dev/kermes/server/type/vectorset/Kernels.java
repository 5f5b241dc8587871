package dev.kermes.server.type.vectorset;

/** Chooses the fastest kernels that this JVM can run, when the first vector is compared. */
final class Kernels {
    static final Kernel.Factory BEST = compilesVectors() ? load() : new PlainKernels();

    private static final String MODULE = "jdk.incubator.vector";

    private Kernels() {}

    /** Unless HotSpot's optimizing compiler turns the Vector API into instructions, it is far slower than plain code. */
    private static boolean compilesVectors() {
        return System.getProperty("os.arch").matches("amd64|x86_64|aarch64")
                && System.getProperty("java.vm.name").contains("Server VM")
                && !System.getProperty("java.vm.info", "").matches(".*(interpreted|emulated-client).*");
    }

    /** VectorKernels is in src/incubator, since it is compiled apart, with the module. */
    private static Kernel.Factory load() {
        try {
            if (ModuleLayer.boot().findModule(MODULE).isEmpty()) {
                // With --add-modules, every start would be slower and print a warning. The launcher allows this
                // instead.
                Class.forName("jdk.internal.module.Modules")
                        .getMethod("loadModule", String.class)
                        .invoke(null, MODULE);
            }
            return Class.forName(Kernels.class.getPackageName() + ".VectorKernels")
                    .asSubclass(Kernel.Factory.class)
                    .getDeclaredConstructor()
                    .newInstance();
        } catch (ReflectiveOperationException e) {
            return new PlainKernels();
        }
    }
}

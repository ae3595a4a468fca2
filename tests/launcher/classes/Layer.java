import java.util.*;

/** Prints all that the boot layer's modules read, export and open, and the module options' properties. */
public class Layer {
    public static void main(String[] arguments) {
        var modules = new TreeMap<String, Module>();
        for (Module module : ModuleLayer.boot().modules()) modules.put(module.getName(), module);
        var others = new TreeMap<>(modules);
        others.put("unnamed", ClassLoader.getSystemClassLoader().getUnnamedModule());
        modules.forEach((name, module) -> {
            var facts = new StringBuilder();
            var packages = new TreeSet<>(module.getPackages());
            others.forEach((otherName, other) -> {
                facts.append(module.canRead(other) ? 'r' : '-');
                for (String each : packages) facts.append(module.isOpen(each, other) ? 'o' : module.isExported(each, other) ? 'e' : '-');
            });
            ClassLoader loader = module.getClassLoader();
            System.out.println(name + " " + (loader == null ? "boot" : loader.getName()) + " "
                    + module.isNativeAccessEnabled() + " " + facts.toString().hashCode());
        });
        System.out.println(others.get("unnamed").isNativeAccessEnabled() + " " + (Object.class.getModule() == int[].class.getModule()));
        System.out.println(ServiceLoader.load(java.util.spi.ToolProvider.class).stream().map(each -> each.type().getName()).sorted().toList());
        System.out.println(System.getProperties().stringPropertyNames().stream().filter(key -> key.startsWith("jdk.module.")).sorted().toList());
    }
}

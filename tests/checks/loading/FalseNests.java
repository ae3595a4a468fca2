// An IllegalAccessError says why a class is not in the nest that it claims.
import static java.lang.constant.ConstantDescs.*;
import static support.Check.*;

import module java.base;
import support.Loader;

public class FalseNests {
    static final MethodTypeDesc VOID = MethodTypeDesc.of(CD_void);

    static byte[] member(String name, String host, Consumer<CodeBuilder> use) {
        return ClassFile.of().build(ClassDesc.of(name), type -> {
            if (host != null) type.with(NestHostAttribute.of(ClassDesc.of(host)));
            type.withField("secret", CD_int, ClassFile.ACC_PRIVATE | ClassFile.ACC_STATIC)
                .withMethodBody("hidden", VOID, ClassFile.ACC_PRIVATE | ClassFile.ACC_STATIC, CodeBuilder::return_)
                .withMethodBody("run", VOID, ClassFile.ACC_PUBLIC | ClassFile.ACC_STATIC, use.andThen(CodeBuilder::return_));
        });
    }

    public static void main(String[] args) {
        ClassDesc target = ClassDesc.of("Target");
        List<Consumer<CodeBuilder>> uses = List.of(code -> code.invokestatic(target, "hidden", VOID), code -> code.getstatic(target, "secret", CD_int));
        for (Consumer<CodeBuilder> use : uses) {
            for (String[] hosts : new String[][] {{null, "Target"}, {"Missing", null}, {"java.lang.String", "Caller"}}) {
                Loader loader = new Loader().add("Caller", member("Caller", hosts[0], use)).add("Target", member("Target", hosts[1], _ -> {}));
                say(thrown(() -> loader.run("Caller")).getCause().toString().replaceAll("@\\p{XDigit}+", "@"));
            }
        }
    }
}

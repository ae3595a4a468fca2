// A dynamic constant that failed fails again in the same way. An error without a message then names it.
import static java.lang.constant.ConstantDescs.*;
import static support.Check.*;

import module java.base;
import support.Loader;

public class FailedConstants {
    public static Object fail(MethodHandles.Lookup lookup, String name, Class<?> type) {
        throw new LinkageError(null, new IllegalStateException("why"));
    }

    public static void main(String[] args) throws Exception {
        var constant = DynamicConstantDesc.ofNamed(ofConstantBootstrap(ClassDesc.of("FailedConstants"), "fail", CD_Object), "broken", CD_Object);
        Loader loader = new Loader().add("T", ClassFile.of().build(ClassDesc.of("T"), type -> type.withMethodBody("run",
            MethodTypeDesc.of(CD_Object), ClassFile.ACC_PUBLIC | ClassFile.ACC_STATIC, code -> code.ldc(constant).areturn())));
        for (int attempt = 0; attempt < 2; attempt++) {
            Throwable error = thrown(() -> loader.run("T")).getCause();
            say(error, error.getCause());
        }
    }
}

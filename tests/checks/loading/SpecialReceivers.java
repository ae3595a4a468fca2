// The verifier lets any object pass for an interface, so invokespecial inside one must check its receiver.
// In a class it selects only among instance methods.
import static support.Asm.*;
import static support.Check.*;

import module java.base;
import support.Asm;
import support.Loader;

public class SpecialReceivers {
    static final String CALLER = "(Ljava/lang/Object;)I";

    public static void main(String[] args) throws Throwable {
        Loader loader = new Loader(new Asm("Top").flags(INTERFACE).method(PUBLIC, "m", "()I", "iconst_1 ireturn"),
            new Asm("Api").flags(INTERFACE).implement("Top").method(PUBLIC, "m", "()I", "iconst_2 ireturn").method(PRIVATE, "p", "()I", "iconst_3 ireturn")
                .method(PUBLIC | STATIC, "inherited", CALLER, "aload_0 invokespecial I=Top.m:()I ireturn")
                .method(PUBLIC | STATIC, "own", CALLER, "aload_0 invokespecial I=Api.m:()I ireturn")
                .method(PUBLIC | STATIC, "hidden", CALLER, "aload_0 invokespecial I=Api.p:()I ireturn")
                .method(PUBLIC | STATIC, "object", CALLER, "aload_0 dup invokespecial M=java/lang/Object.equals:(Ljava/lang/Object;)Z ireturn"),
            new Asm("Good").implement("Api").constructor().method(PUBLIC, "m", "()I", "iconst_4 ireturn"),
            new Asm("Stranger").implement("Top").constructor());
        Object good = loader.create("Good"), stranger = loader.create("Stranger");
        for (String name : List.of("inherited", "own", "hidden", "object")) {
            MethodHandle call = MethodHandles.publicLookup().findStatic(loader.initialize("Api"), name, MethodType.methodType(int.class, Object.class));
            explain(name, () -> call.invoke(stranger));
            long sum = 0;
            for (int i = 0; i < 200_000; i++) sum += (int) call.invokeExact(good);
            say(name, sum, outcome(() -> call.invoke(stranger)), outcome(() -> call.invoke((Object) null)));
        }

        see("past a static method", () -> new Loader(new Asm("A").constructor().method(PUBLIC, "m", "()I", "iconst_1 ireturn"),
            new Asm("B").extend("A").constructor().method(PUBLIC | STATIC, "m", "()I", "iconst_2 ireturn"),
            new Asm("T").extend("B").constructor().run("new C=T dup invokespecial M=T.<init>:()V invokespecial M=A.m:()I ireturn")).run("T"));
    }
}

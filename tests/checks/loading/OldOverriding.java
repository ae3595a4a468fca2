// Before class-file version 51, overriding does not reach past a package-private method of another package.
import static support.Asm.*;
import static support.Check.*;

import support.Asm;
import support.Loader;

public class OldOverriding {
    public static void main(String[] args) throws Exception {
        for (int version : new int[] {50, 51}) {
            say(version, new Loader(new Asm("p/A").constructor().method(PUBLIC, "m", "()I", "iconst_1 ireturn"),
                new Asm("p/B").extend("p/A").constructor().method(0, "m", "()I", "iconst_2 ireturn"),
                new Asm("q/C").version(version).extend("p/B").constructor().method(PUBLIC, "m", "()I", "iconst_3 ireturn")
                    .run("new C=q/C dup invokespecial M=q/C.<init>:()V invokevirtual M=p/A.m:()I ireturn")).run("q.C"));
        }
    }
}

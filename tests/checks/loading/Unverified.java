// options: -Xverify:none
// Without verification, code that lacks its stack map runs.
import static support.Check.*;

import support.Asm;
import support.Loader;

public class Unverified {
    public static void main(String[] args) {
        see("no stack map", () -> new Loader(new Asm("T").run("iconst_0 ifeq @a a: iconst_1 ireturn")).run("T"));
    }
}

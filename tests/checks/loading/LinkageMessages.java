// The messages of linkage errors, which users search for and tools match.
import static support.Asm.*;
import static support.Check.*;

import module java.base;
import support.Asm;
import support.Loader;

public class LinkageMessages {
    static final String ONE = "iconst_1 ireturn";

    static String make(String type) { return "new C=" + type + " dup invokespecial M=" + type + ".<init>:()V "; }

    static Loader library() {
        return new Loader(new Asm("p/Hidden").flags(0), new Asm("p/Vague").flags(ABSTRACT), new Asm("p/Secret").flags(INTERFACE - PUBLIC),
            new Asm("Final").flags(PUBLIC | FINAL), new Asm("Data"),
            new Asm("p/Lib").constructor().field(PUBLIC, "own", "I").field(PUBLIC | STATIC | FINAL, "fixed", "I")
                .field(PRIVATE | STATIC, "secret", "I").field(PUBLIC | STATIC, "data", "LData;")
                .method(PUBLIC | FINAL, "virtual", "()I", ONE).method(PUBLIC | STATIC, "plain", "()I", ONE)
                .method(PROTECTED | STATIC, "guarded", "()I", ONE).method(PUBLIC | STATIC, "give", "([LData;)I", ONE)
                .method(PUBLIC, "take", "(LData;)I", ONE),
            new Asm("Api").flags(INTERFACE).method(PUBLIC | ABSTRACT, "m", "()I", null).method(PUBLIC | STATIC, "s", "()I", ONE),
            new Asm("Taker").flags(INTERFACE).method(PUBLIC | ABSTRACT, "take", "(LData;)I", null),
            new Asm("Left").flags(INTERFACE).method(PUBLIC, "m", "()I", ONE), new Asm("Right").flags(INTERFACE).method(PUBLIC, "m", "()I", ONE),
            new Asm("Base").flags(PUBLIC | ABSTRACT).constructor().method(PUBLIC | ABSTRACT, "m", "()I", null),
            new Asm("Lazy").extend("Base").implement("Api").constructor(), new Asm("Lacking").implement("Api").constructor(),
            new Asm("Plain").constructor().method(PUBLIC, "m", "()I", ONE),
            new Asm("Vaguer").flags(PUBLIC | ABSTRACT).extend("Plain").constructor().method(PUBLIC | ABSTRACT, "m", "()I", null),
            new Asm("Both").implement("Left").implement("Right").constructor(),
            new Asm("Helper").flags(INTERFACE).method(PUBLIC, "help", "()I", ONE),
            new Asm("Helped").implement("Api").implement("Helper").constructor(), new Asm("Heir").extend("Helped").constructor(),
            new Asm("Taking").flags(PUBLIC | ABSTRACT).implement("Taker"),
            new Asm("Shy").implement("Api").constructor().method(0, "m", "()I", ONE));
    }

    static void link(Asm subject) throws ClassNotFoundException {
        Loader library = library(), loader = new Loader(library, subject, new Asm("Data"));
        library.initialize("Data");
        loader.initialize("Data");
        report(() -> loader.run("T"));
    }

    static void report(Action action) {
        Throwable error = thrown(action);
        if (error instanceof InvocationTargetException) error = error.getCause();
        say(String.valueOf(error).replaceAll("@(0x)?\\p{XDigit}+", "@"), error == null ? null : error.getCause());
    }

    public static void main(String[] args) throws Exception {
        String call = "invokeinterface I=Api.m:()I 1 0";
        for (String code : List.of("getstatic F=p/Lib.gone:[Ljava/lang/String; arraylength", "getstatic F=p/Lib.own:I", "getstatic F=p/Lib.secret:I",
                "aconst_null getfield F=p/Lib.fixed:I", "iconst_1 dup putstatic F=p/Lib.fixed:I", "getstatic F=p/Lib.data:LData; pop iconst_1",
                "lconst_0 aconst_null invokestatic M=p/Lib.gone:(J[[I)I", "invokestatic M=p/Gone.m:()I", "invokestatic M=p/Lib.virtual:()I",
                "invokestatic M=p/Lib.guarded:()I", "invokestatic I=p/Lib.plain:()I", "invokestatic M=Api.s:()I", "aconst_null invokestatic M=p/Lib.give:([LData;)I",
                "aconst_null invokevirtual M=p/Lib.plain:()I", "aconst_null invokevirtual M=Api.m:()I", "aconst_null invokeinterface I=Api.s:()I 1 0",
                "aconst_null invokeinterface I=p/Lib.virtual:()I 1 0", "ldc_w C=[Lp/Hidden; pop iconst_1", "ldc_w C=[Lp/Gone; pop iconst_1",
                "invokestatic M=jdk/internal/misc/VM.initLevel:()I", make("Data") + "pop iconst_1", make("Lacking") + call, make("Lazy") + call,
                make("Lazy") + "invokevirtual M=Base.m:()I", make("Helped") + call, make("Heir") + call,
                make("Heir") + "invokevirtual M=Helped.m:()I", make("Shy") + call, make("p/Lib") + call, make("p/Lib") + "invokeinterface I=Api.hashCode:()I 1 0")) {
            link(new Asm("T").run(code + " ireturn"));
        }
        link(new Asm("T").field(STATIC | FINAL, "f", "I").run("iconst_1 dup putstatic F=T.f:I ireturn"));
        link(new Asm("T").extend("Base").constructor().run(make("T") + "invokespecial M=Base.m:()I ireturn"));
        link(new Asm("T").extend("Vaguer").constructor().run(make("T") + "invokevirtual M=Plain.m:()I ireturn"));
        for (String parent : List.of("Final", "Api", "p/Hidden", "p/Vague", "T", "java/lang/reflect/Executable", "sun/nio/fs/AbstractFileSystemProvider")) link(new Asm("T").extend(parent).run(ONE));
        for (String api : List.of("p/Lib", "p/Secret", "java/lang/constant/ConstantDesc", "sun/nio/ch/Interruptible")) link(new Asm("T").implement(api).run(ONE));
        link(new Asm("T").extend("p/Lib").method(PUBLIC, "virtual", "()I", ONE).run(ONE));
        link(new Asm("T").extend("p/Lib").method(PUBLIC, "take", "(LData;)I", ONE).run(ONE));
        link(new Asm("T").implement("Taker").method(PUBLIC, "take", "(LData;)I", ONE).run(ONE));
        link(new Asm("T").extend("Taking").method(PUBLIC, "take", "(LData;)I", ONE).run(ONE));

        Loader library = library(), late = new Loader(library, new Asm("Data"), new Asm("T").run("aconst_null invokestatic M=p/Lib.give:([LData;)I ireturn"));
        late.run("T");
        library.initialize("Data");
        report(() -> late.initialize("Data"));
        report(() -> library.define("Data", new Asm("Data").bytes()));
        report(() -> library.define("Other", new Asm("p/Data").bytes()));
        report(() -> library.define(null, new Asm("java/mine/Data").bytes()));
        Loader failing = new Loader(new Asm("T").method(STATIC, "<clinit>", "()V", "iconst_1 iconst_0 idiv pop return"));
        for (int attempt = 0; attempt < 2; attempt++) report(() -> failing.initialize("T"));
    }
}

import java.lang.classfile.ClassFile;
import java.lang.classfile.Label;
import java.lang.classfile.instruction.DiscontinuedInstruction.JsrInstruction;
import java.lang.classfile.instruction.DiscontinuedInstruction.RetInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.invoke.MethodHandles;

/** Initializes an old class that calls a subroutine of 10,000 bytes from ten places. */
public class HugeSubroutines {
    public static void main(String[] args) throws Exception {
        byte[] file = ClassFile.of().build(ClassDesc.of("Old"), type -> type.withVersion(49, 0)
            .withMethodBody("<clinit>", ConstantDescs.MTD_void, ClassFile.ACC_STATIC, code -> {
                Label subroutine = code.newLabel();
                for (int i = 0; i < 10; i++) code.with(JsrInstruction.of(subroutine));
                code.return_().labelBinding(subroutine).astore(0);
                for (int i = 0; i < 5000; i++) code.iconst_0().pop();
                code.with(RetInstruction.of(0));
            }));
        MethodHandles.lookup().ensureInitialized(MethodHandles.lookup().defineClass(file));
    }
}

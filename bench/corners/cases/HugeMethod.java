import module java.base;

// sizes: 300 3000

/** Calls a generated method of that many branching statements; the larger is past what HotSpot compiles. */
public final class HugeMethod {
    private static void statements(CodeBuilder code) {
        for (int i = 0; i < Corner.SIZE; i++) {
            int number = i;
            code.iload(1).sipush(1 << i % 9).iand().ifThen(then -> then.iload(1).sipush(number).ixor().istore(1)).iinc(1, 7);
        }
        code.iload(1).ireturn();
    }

    public static void main(String[] args) throws Exception {
        byte[] bytes = ClassFile.of().build(ClassDesc.of("Huge"), type -> type
                .withInterfaceSymbols(ClassDesc.of("java.util.function.IntUnaryOperator"))
                .withMethodBody("<init>", ConstantDescs.MTD_void, ClassFile.ACC_PUBLIC,
                        code -> code.aload(0).invokespecial(ConstantDescs.CD_Object, "<init>", ConstantDescs.MTD_void).return_())
                .withMethodBody("applyAsInt", MethodTypeDesc.ofDescriptor("(I)I"), ClassFile.ACC_PUBLIC, HugeMethod::statements));
        var huge = (IntUnaryOperator) new Corner.Definer().define(bytes).getConstructor().newInstance();
        Harness.measure(() -> {
            long sum = 0;
            for (int i = 0; i < 1000; i++) {
                sum += huge.applyAsInt(i);
            }
            return sum;
        }, args);
    }
}

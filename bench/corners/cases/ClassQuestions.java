import module java.base;

// sizes: 2000 20000

/** Asks classes what frameworks ask them, that many times: names, relatives, members and generic types. */
public final class ClassQuestions {
    private record Point(int x, List<String> names) {}

    public static void main(String[] args) throws Exception {
        Class<?>[] classes = {Point.class, HashMap.class, Map.Entry.class, int[][].class, TimeUnit.class, new Object() {}.getClass()};
        Harness.measure(() -> {
            long sum = 0;
            for (int i = 0; i < Corner.SIZE; i++) {
                Class<?> type = classes[i % classes.length];
                sum += type.getSimpleName().length() + type.getInterfaces().length + type.getDeclaredClasses().length;
                sum += type.getGenericInterfaces().length + type.getAnnotations().length + type.getConstructors().length;
                sum += (type.getEnclosingClass() == null ? 1 : 2) + (type.isSealed() ? 1 : 2) + (type.isAnonymousClass() ? 1 : 2);
                sum += type.getNestHost().getModifiers() + (type.isRecord() ? type.getRecordComponents().length : 0);
                sum += Array.getLength(Array.newInstance(type, 3)) + (Serializable.class.isAssignableFrom(type) ? 1 : 2);
            }
            return sum;
        }, args);
    }
}

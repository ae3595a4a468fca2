import module java.base;

// sizes: 10 100

/** Makes that many proxy classes, each in a loader of its own, and calls each a thousand times. */
public final class Proxies {
    public static void main(String[] args) throws Exception {
        Harness.measure(() -> {
            long sum = 0;
            for (int i = 0; i < Corner.SIZE; i++) {
                var operator = (IntUnaryOperator) java.lang.reflect.Proxy.newProxyInstance(new Corner.Definer(),
                        new Class<?>[] {IntUnaryOperator.class}, (proxy, method, arguments) -> arguments[0]);
                for (int j = 0; j < 1000; j++) {
                    sum += operator.applyAsInt(j);
                }
            }
            return sum;
        }, args);
    }
}

import module java.base;

// sizes: 4 40

/** Clones an ArrayList and a HashMap of that many elements. */
public final class ListClone {
    public static void main(String[] args) throws Exception {
        ArrayList<String> list = new ArrayList<>(List.of(Inputs.words(1, Corner.SIZE)));
        HashMap<String, String> map = new HashMap<>();
        list.forEach(word -> map.put(word, word));
        Harness.measure(() -> {
            long sum = 0;
            for (int i = 0; i < 20_000; i++) {
                Corner.sink = list.clone();
                sum += list.size();
            }
            for (int i = 0; i < 2_000; i++) {
                Corner.sink = map.clone();
            }
            return sum;
        }, args);
    }
}

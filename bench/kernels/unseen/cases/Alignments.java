import java.util.ArrayList;
import java.util.List;

/** Dynamic programming: spelling suggestions by edit distance, a diff of two files, and a knapsack. */
public final class Alignments implements Harness.Case {
    private record Parcel(int weight, int value) {}

    private final String[] dictionary = Inputs.words(121, 3000);
    private final String[] typed = Inputs.words(122, 60);
    private final List<String> before = List.of(Inputs.words(123, 1400));
    private final List<String> after = new ArrayList<>();
    private final List<Parcel> parcels = new ArrayList<>();

    Alignments() {
        int[] draws = Inputs.ints(124, before.size(), 1000);
        for (int i = 0; i < before.size(); i++) {
            if (draws[i] % 10 != 0) after.add(before.get(i));
            if (draws[i] % 13 == 0) after.add(dictionary[i]);
        }
        for (int i = 0; i < 300; i++) parcels.add(new Parcel(10 + draws[i] / 2, draws[i + 300]));
    }

    private static int editDistance(String a, String b) {
        int[] previous = new int[b.length() + 1], current = new int[b.length() + 1];
        for (int j = 0; j <= b.length(); j++) previous[j] = j;
        for (int i = 1; i <= a.length(); i++) {
            current[0] = i;
            for (int j = 1; j <= b.length(); j++) {
                int substitution = previous[j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                current[j] = Math.min(substitution, Math.min(previous[j], current[j - 1]) + 1);
            }
            int[] spare = previous;
            previous = current;
            current = spare;
        }
        return previous[b.length()];
    }

    private String suggest(String word) {
        String best = null;
        int least = Integer.MAX_VALUE;
        for (String candidate : dictionary) {
            int distance = editDistance(word, candidate);
            if (distance < least) {
                least = distance;
                best = candidate;
            }
        }
        return best;
    }

    private static List<String> diff(List<String> a, List<String> b) {
        int[][] common = new int[a.size() + 1][b.size() + 1];
        for (int i = a.size() - 1; i >= 0; i--) {
            for (int j = b.size() - 1; j >= 0; j--) {
                common[i][j] = a.get(i).equals(b.get(j))
                        ? common[i + 1][j + 1] + 1
                        : Math.max(common[i + 1][j], common[i][j + 1]);
            }
        }
        List<String> edits = new ArrayList<>();
        for (int i = 0, j = 0; i < a.size() && j < b.size(); ) {
            if (a.get(i).equals(b.get(j))) {
                i++;
                j++;
            } else if (common[i + 1][j] >= common[i][j + 1]) {
                edits.add("-" + a.get(i++));
            } else {
                edits.add("+" + b.get(j++));
            }
        }
        return edits;
    }

    private long mostValue(int capacity) {
        long[] best = new long[capacity + 1];
        for (Parcel parcel : parcels) {
            for (int room = capacity; room >= parcel.weight(); room--) {
                best[room] = Math.max(best[room], best[room - parcel.weight()] + parcel.value());
            }
        }
        return best[capacity];
    }

    @Override
    public long iterate() {
        long sum = diff(before, after).hashCode() + mostValue(40_000);
        for (String word : typed) sum = sum * 31 + suggest(word).hashCode();
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.measure(new Alignments(), args);
    }
}

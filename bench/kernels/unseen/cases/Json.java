import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A recursive-descent parser reads JSON documents of orders into maps and lists, which are then queried. */
public final class Json implements Harness.Case {
    private static final class Parser {
        private final String text;
        private int position;

        Parser(String text) {
            this.text = text;
        }

        private char peek() {
            while (Character.isWhitespace(text.charAt(position))) position++;
            return text.charAt(position);
        }

        private boolean accept(char wanted) {
            if (peek() != wanted) return false;
            position++;
            return true;
        }

        private void expect(char wanted) {
            if (!accept(wanted)) throw new IllegalArgumentException("expected " + wanted + " at " + position);
        }

        Object value() {
            if (accept('{')) return object();
            if (accept('[')) return array();
            if (peek() == '"') return string();
            int start = position;
            while (",]} \n".indexOf(text.charAt(position)) < 0) position++;
            String word = text.substring(start, position);
            return switch (word) {
                case "null" -> null;
                case "true", "false" -> Boolean.valueOf(word);
                default -> word.contains(".") ? (Object) Double.valueOf(word) : (Object) Long.valueOf(word);
            };
        }

        private Map<String, Object> object() {
            Map<String, Object> members = new LinkedHashMap<>();
            while (!accept('}')) {
                if (!members.isEmpty()) expect(',');
                String name = string();
                expect(':');
                members.put(name, value());
            }
            return members;
        }

        private List<Object> array() {
            List<Object> elements = new ArrayList<>();
            while (!accept(']')) {
                if (!elements.isEmpty()) expect(',');
                elements.add(value());
            }
            return elements;
        }

        private String string() {
            expect('"');
            StringBuilder result = new StringBuilder();
            for (char c; (c = text.charAt(position++)) != '"'; ) {
                if (c == '\\') {
                    c = text.charAt(position++);
                    c = c == 'n' ? '\n' : c == 't' ? '\t' : c;
                }
                result.append(c);
            }
            return result.toString();
        }
    }

    private final List<String> documents = new ArrayList<>();

    Json() {
        String[] words = Inputs.words(101, 1010);
        int[] draws = Inputs.ints(102, 1010, 100_000);
        for (int i = 0; i < 1000; i++) {
            List<String> items = new ArrayList<>();
            for (int j = i; j <= i + draws[i] % 8; j++) {
                items.add("{\"sku\": \"" + words[j] + "-" + draws[j] + "\", \"quantity\": " + (1 + draws[j] % 5)
                        + ", \"price\": " + draws[j] / 100.0 + ", \"gift\": " + (draws[j] % 7 == 0) + "}");
            }
            String note = draws[i] % 3 == 0 ? "null" : "\"Ring at \\\"" + words[i + 1] + "\\\"\\nThanks\"";
            documents.add("{\n  \"id\": " + i + ",\n  \"customer\": {\"name\": \"" + words[i] + "\", \"tags\": []},\n"
                    + "  \"note\": " + note + ",\n  \"items\": [\n    " + String.join(",\n    ", items) + "\n  ]\n}");
        }
    }

    @Override
    public long iterate() {
        long sum = 0;
        for (int round = 0; round < 12; round++) {
            for (String document : documents) {
                Map<?, ?> order = (Map<?, ?>) new Parser(document).value();
                for (Object element : (List<?>) order.get("items")) {
                    Map<?, ?> item = (Map<?, ?>) element;
                    sum += Math.round((Double) item.get("price") * (Long) item.get("quantity"));
                }
                sum = sum * 31 + (order.get("note") instanceof String note ? note.length() : 0);
            }
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.measure(new Json(), args);
    }
}

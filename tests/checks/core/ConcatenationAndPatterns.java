// String concatenation, the generated methods of records, and pattern switches.
import static support.Check.*;

import module java.base;

public class ConcatenationAndPatterns {
    record Empty() {}
    record All(boolean z, byte b, char c, short s, int i, long j, float f, double d, String text, Object object, List<?> list) {}
    record Pair<T>(T first, T second) {}
    record Loud(String name) {
        @Override public boolean equals(Object other) { say("equals", name); return true; }
        @Override public int hashCode() { say("hashCode", name); return name.length(); }
        @Override public String toString() { say("toString", name); return name.isEmpty() ? null : name; }
    }
    enum Colour { RED, GREEN { }, BLUE }
    sealed interface Shape permits Corner, Circle {}
    enum Corner implements Shape { SHARP, ROUND }
    record Circle(int radius) implements Shape {}

    static String escaped(String text) {
        return text.chars().mapToObj(c -> c < 32 || c > 126 ? "<" + c + ">" : "" + (char) c).collect(Collectors.joining());
    }

    static void concatenate(boolean z, byte b, char c, short s, int i, long j, float f, double d, String text, Object object) {
        for (String result : List.of("" + z, "" + b, "" + c, "" + s, "" + i, "" + j, "" + f, "" + d, "" + text, "" + object,
                                     text + text, text + i, i + text, c + text + c, "<" + j + ">", "\u20ac" + i + "\0\u00e9", "\1" + i + "\2" + text + "\1",
                                     text + z + b + c + s + i + j + f + d + object, "a" + z + "b" + c + "c" + j + "d" + text + "e" + d + "\ud83d\ude00"))
            say(escaped(result), result.equals(new String(result.toCharArray())));
        say("identity", "" + text == text, "" + z == String.valueOf(z));
    }

    static String classify(Object value) {
        return switch (value) {
            case null -> "null";
            case String text when text.isEmpty() -> "empty";
            case String text -> "text";
            case Pair(Integer first, String second) -> "mixed";
            case Pair<?> pair -> "pair";
            case int[] numbers -> "ints";
            case CharSequence[] array -> "texts";
            case Number number when number.intValue() > 1 -> "large";
            case Colour colour -> "colour";
            default -> "other";
        };
    }

    static int byString(String value) { return switch (value) { case "a", "b" -> 1; case String s when s.length() > 1 -> 2; case String s -> 3; }; }
    static int byInteger(Integer value) { return switch (value) { case -1, 100000 -> 1; case Integer i when i > 5 -> 2; case Integer i -> 3; }; }
    static int byCharacter(Character value) { return switch (value) { case 'a' -> 1; case Character c -> 2; }; }
    static int byColour(Colour value) { return switch (value) { case RED -> 1; case Colour c when c.ordinal() == 2 -> 2; case GREEN -> 3; case Colour c -> 4; }; }
    static int byShape(Shape value) { return switch (value) { case Corner.SHARP -> 1; case Corner.ROUND -> 2; case Circle c -> 3; }; }

    public static void main(String[] args) {
        concatenate(true, (byte) -128, 'x', (short) -1, Integer.MIN_VALUE, Long.MIN_VALUE, 0.1f, 1e300, "latin\u00e9", List.of(1));
        concatenate(false, (byte) 0, '\u20ac', (short) 9, 10, 0, Float.NaN, -0.0, null, null);
        concatenate(false, (byte) 1, '\0', (short) 1, 1, 1, 1, 1, "\u4e16", new Loud(""));
        concatenate(true, (byte) 1, '\u00ff', (short) 1, 1, 1, 1, 1, "", "");

        Supplier<All> make = () -> new All(true, (byte) -1, '\uffff', (short) -2, 3, -4L << 32, Float.NaN, 0.0, "text", null, List.of(1));
        All all = make.get(), negativeZero = new All(true, (byte) -1, '\uffff', (short) -2, 3, -4L << 32, Float.NaN, -0.0, "text", null, List.of(1));
        say(escaped(all.toString()), all.hashCode(), all.equals(all), all.equals(make.get()), all.equals(negativeZero), all.equals(null), all.equals(""));
        say(new Empty(), new Empty().hashCode(), new Empty().equals(new Empty()));
        record Local(int only) {}
        say(new Local(1), new Local(1).equals(new Local(2)));
        var loud = new Pair<>(new Loud("first"), new Loud(""));
        say(loud.equals(new Pair<>(new Loud("x"), new Loud("y"))), loud.hashCode(), loud.toString());

        for (Object value : Arrays.asList(null, "", "x", new Pair<>(1, "b"), new Pair<>(1, 2), new int[0], new String[0], new Object[0], 1, 2.5, Colour.GREEN))
            say(classify(value));
        say(byString("b"), byString("long"), byString("c"), byInteger(-1), byInteger(100000), byInteger(6), byInteger(0), byCharacter('a'), byCharacter('b'));
        say(byColour(Colour.RED), byColour(Colour.GREEN), byColour(Colour.BLUE), byShape(Corner.SHARP), byShape(Corner.ROUND), byShape(new Circle(1)));
        attempt("null selector", () -> byColour(null));
    }
}

/**
 * Equal literals are one object, from the string table. A string that is built at run time is another, until
 * {@code intern} finds it there or adds it.
 *
 * <pre>carafe inspect -cp build/examples Interning</pre>
 */
public class Interning {
    public static void main(String[] arguments) {
        String literal = "carafe", again = "carafe";
        String built = new StringBuilder("cara").append("fe").toString();
        System.out.println(literal == again);
        System.out.println(literal == built);
        System.out.println(literal == built.intern());

        String novel = new StringBuilder("decan").append("ter").toString();
        System.out.println(novel == novel.intern());
        System.out.println(novel == "decanter");
    }
}

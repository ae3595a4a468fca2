// The wording of NullPointerException's messages for expressions of every form.
import static support.Check.*;

import module java.base;

public class NullMessages {
    static class Node { Node next; Node[] children; int index; long wide; }
    interface Service { void serve(int[][] grid, Object object, String string, StringBuilder builder, List<?> list, long wide); }
    static String name;
    static int[] indexes = {0};
    Node field;

    static Node nothing() { return null; }
    static int zero() { return 0; }
    static void parameter(long skipped, Node node) { node.index++; }
    static void overwritten(Node node) { node = null; node.index++; }
    static void perhapsOverwritten(Node node, boolean overwrite) { if (overwrite) node = null; node.index++; }
    static void overwrittenLater(Node node) { for (int i = 0; i < 2; i++) { node.index++; node = node.next; } }
    static void inHandler(Node node) { try { throw new Error(); } catch (Error e) { node.index++; } }
    void viaThis(int index) { field.children[index] = null; }

    public static void main(String[] args) {
        explain("parameter", () -> parameter(1, null));
        explain("overwritten", () -> overwritten(new Node()));
        explain("perhaps overwritten", () -> perhapsOverwritten(null, false));
        explain("overwritten later", () -> overwrittenLater(new Node()));
        explain("handler", () -> inHandler(null));
        explain("this", () -> new NullMessages().viaThis(0));
        explain("signature", () -> ((Service) null).serve(null, null, null, null, null, 0));
        explain("string", () -> name.length());
        explain("wide", () -> nothing().wide = 1);
        explain("result's field", () -> { new Node().next.next = null; });
        explain("conditional", () -> (zero() == 0 ? nothing() : new Node()).index++);
        explain("cast", () -> ((Node) (Object) nothing()).index++);
        Node[][] grid = new Node[300][1];
        explain("constant indexes", () -> grid[200][0].index++);
        explain("computed index", () -> grid[zero() + 1][zero()].index++);
        explain("element index", () -> grid[indexes[0]][new Node().index].index++);
        explain("new array", () -> (new Node[1])[0].index++);
        Node chain = new Node();
        (((((chain.next = new Node()).next = new Node()).next = new Node()).next = new Node()).next = new Node()).children = new Node[1];
        explain("long path", () -> chain.next.next.next.next.next.children[0].next.index++);
        Node[][][][][][] deep = new Node[1][1][1][1][1][1];
        explain("deep array", () -> deep[0][0][0][0][0][0].index++);
        explain("bytes", () -> ((byte[]) null)[0] = 1);
        explain("booleans", () -> sink = ((boolean[]) null)[0]);
        explain("doubles", () -> ((double[]) null)[0] = 1);
        explain("shorts", () -> sink = ((short[]) null)[0]);
        explain("array clone", () -> ((int[]) null).clone());
        explain("switch", () -> { switch (zero()) { case 0, 1, 2: nothing().index++; default: } });
        explain("native", () -> System.arraycopy(null, 0, null, 0, 0));
        say("refilled", thrown(() -> name.length()).fillInStackTrace().getMessage());
    }
}

// Hot code whose optimizations would be wrong: finals that change, boxes with identity, objects that escape late.
// options: -Xbatch
import static support.Check.*;

import module java.base;
import support.Asm;
import support.Loader;

public class Surprises {
    static final int HOT = 20_000;
    static Object escaped;

    static class Cell {
        int value;
        Cell other;
        Predicate<Cell> filter;
        synchronized int bump(int round) { if (round == HOT) escaped = this; return Thread.holdsLock(this) ? ++value : -1; }
        synchronized int quietBump(int round) { if (round == HOT) { escaped = this; say("locked again", Thread.holdsLock(this)); } return ++value; }
    }

    static int sameBoxes(int a) { Integer first = a, second = a; return first == second ? 1 : 0; }
    static Object boxAtFailure(long a, int round) { Long box = a; return round == HOT ? box : null; }

    static int cycle(int round) {
        Cell a = new Cell(), b = new Cell();
        a.other = b;
        b.other = a;
        a.value = round;
        if (round % 100 == 0) escaped = b;
        b.other.value++;
        return a.value;
    }

    /** The filter is known to be null only after escape analysis; nothing may be read from it before the test. */
    static int filtered(Cell[] cells) {
        Cell holder = new Cell();
        int count = 0;
        for (Cell cell : cells) if (holder.filter == null || holder.filter.test(cell)) count++;
        return count;
    }

    static int lengthOf(Object key, boolean isText) { return isText ? ((String) key).compareTo("b") : 1; }
    /** The profile of lengthOf says that the cast happens, though never to a box. */
    static int boxedKey(long key, boolean isText) { return lengthOf(key, isText); }

    interface Greeter { default int greet() { return 1; } }
    static class Plain implements Greeter {}
    static class Loud extends Plain { public int greet() { return 100; } }
    static final MethodHandle GREET = (MethodHandle) outcome(() -> MethodHandles.lookup().findVirtual(Plain.class, "greet", MethodType.methodType(int.class)));

    static int shortCopies(byte[] bytes, int at) {
        System.arraycopy(bytes, 0, bytes, 1, 1);
        System.arraycopy(bytes, 1, bytes, 2, 7);
        System.arraycopy(bytes, 3, bytes, 0, 16);
        try { System.arraycopy(bytes, 2, bytes, at, 11); } catch (ArrayIndexOutOfBoundsException e) { bytes[0]++; }
        return Arrays.hashCode(bytes);
    }

    static int swapped(int turns) {
        Cell a = new Cell(), b = new Cell();
        for (int i = 0; i < turns; i++) { Cell old = a; a = b; b = old; a.value += i; }
        return a.value * 1000 + b.value;
    }

    public static void main(String[] args) throws Throwable {
        Class<?> old = new Loader(new Asm("T").version(50).field(Asm.STATIC | Asm.FINAL, "f", "I")
            .method(Asm.PUBLIC | Asm.STATIC, "get", "()I", "getstatic F=T.f:I ireturn")
            .method(Asm.PUBLIC | Asm.STATIC, "set", "(I)V", "iload_0 putstatic F=T.f:I return")).loadClass("T");
        MethodHandle get = MethodHandles.publicLookup().unreflect(old.getMethod("get"));
        long[] sums = new long[6];
        Cell[] cells = {new Cell(), new Cell()};
        for (int round = 0; round <= HOT; round++) {
            if (round % 5000 == 0) old.getMethod("set", int.class).invoke(null, round);
            sums[0] += (int) get.invokeExact();
            sums[2] += sameBoxes(round % 256) + (int) GREET.invokeExact((Plain) (round % 3 == 0 ? new Loud() : new Plain()));
            sums[2] += shortCopies(("the quick brown fox " + round).getBytes(), round < HOT - 50 ? round % 9 : round % 30 - 5);
            sums[2] += Math.pow(round / 7.0, 0.5) == Math.sqrt(round / 7.0) ? 1 : 0;
            sums[3] += cycle(round) + ((Cell) escaped).other.value;
            sums[4] += new Cell().quietBump(round) + new Cell().bump(round);
            sums[5] += lengthOf("a", true) + boxedKey(round, round < 0) + filtered(cells) + swapped(round % 7);
            sums[1] += boxAtFailure(5, round) == Long.valueOf(5) ? 1 : 0;
        }
        say(sums, Thread.holdsLock(escaped));
    }
}

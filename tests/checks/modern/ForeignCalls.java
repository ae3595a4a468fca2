// Foreign calls in both directions: arguments on the stack, structs of each class, heap segments, C's own threads.
// native: foreigncalls.c
import static java.lang.foreign.ValueLayout.*;
import static support.Check.*;

import module java.base;

public class ForeignCalls {
    static final Linker LINKER = Linker.nativeLinker();
    static final List<Thread> callers = new ArrayList<>();

    static MethodHandle function(String name, FunctionDescriptor type, Linker.Option... options) {
        return LINKER.downcallHandle(SymbolLookup.loaderLookup().findOrThrow(name), type, options);
    }

    /** A C function that collects and then calls the target. */
    static MemorySegment stub(MethodHandle target, FunctionDescriptor type, Arena arena) throws Throwable {
        MethodHandle collect = MethodHandles.lookup().findStatic(System.class, "gc", MethodType.methodType(void.class));
        return LINKER.upcallStub(MethodHandles.foldArguments(target, collect), type, arena);
    }

    static void noteCaller() { callers.add(Thread.currentThread()); }

    static void manyArguments(Arena arena) throws Throwable {
        var type = FunctionDescriptor.of(JAVA_DOUBLE, JAVA_BYTE, JAVA_FLOAT, JAVA_SHORT, JAVA_DOUBLE, JAVA_INT, JAVA_FLOAT, JAVA_LONG, JAVA_DOUBLE, JAVA_CHAR,
            JAVA_FLOAT, JAVA_INT, JAVA_DOUBLE, JAVA_LONG, JAVA_FLOAT, JAVA_BYTE, JAVA_DOUBLE, JAVA_FLOAT, JAVA_INT, JAVA_DOUBLE);
        MethodHandle caller = function("call_many", FunctionDescriptor.of(JAVA_DOUBLE, ADDRESS));
        say("many", caller.invoke(stub(function("many", type), type, arena)), caller.invoke(stub(function("many", type, Linker.Option.critical(false)), type, arena)));
    }

    static void struct(String name, Arena arena, MemoryLayout layout, MemorySegment value) throws Throwable {
        var type = FunctionDescriptor.of(layout, layout);
        MethodHandle direct = function(name, type).bindTo(arena);
        var result = (MemorySegment) function("call_" + name, type.insertArgumentLayouts(0, ADDRESS)).invoke(arena, stub(direct, type, arena), value);
        say(name, ((MemorySegment) direct.invoke(value)).toArray(JAVA_INT), result.toArray(JAVA_INT));
    }

    static void heapSegments() throws Throwable {
        var type = FunctionDescriptor.of(JAVA_BYTE, ADDRESS, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT, ADDRESS);
        MethodHandle add = function("add_and_fail", type, Linker.Option.critical(true), Linker.Option.captureCallState("errno"));
        long sum = 0;
        for (int i = 0; i < 100_000; i++) {
            int[] to = {0, i}, errno = {0};
            sum += (byte) add.invokeExact(MemorySegment.ofArray(errno), MemorySegment.ofArray(to).asSlice(4), 1, 2, 3, 4, i, MemorySegment.ofArray(new int[] {7}));
            sum += to[1] + 3L * errno[0];
        }
        say("heap", sum);
    }

    static void threadOfC(Arena arena) throws Throwable {
        var type = FunctionDescriptor.ofVoid();
        MethodHandle note = MethodHandles.lookup().findStatic(ForeignCalls.class, "noteCaller", type.toMethodType());
        function("call_on_new_thread", FunctionDescriptor.ofVoid(ADDRESS)).invoke(stub(note, type, arena));
        Thread first = callers.getFirst();
        say("attached", callers.size(), first == callers.getLast(), first.isDaemon(), first.getState());
    }

    static void stubsAreFreed() throws Throwable {
        var target = new WeakReference<>(sink = new StringBuilder());
        var type = FunctionDescriptor.of(JAVA_INT);
        MethodHandle length = MethodHandles.lookup().findVirtual(CharSequence.class, "length", type.toMethodType());
        for (int i = 0; i < 2000; i++) {
            try (Arena arena = Arena.ofConfined()) {
                LINKER.upcallStub(length.bindTo(sink), type, arena);
            }
        }
        sink = null;
        say("freed", collectUntil(() -> target.get() == null));
    }

    /** The int result has other bits above it. */
    static void hotCriticalCalls() throws Throwable {
        MethodHandle low = function("dirty_index", FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_DOUBLE, JAVA_INT), Linker.Option.critical(true));
        int[] table = {3, 1, 0, 2};
        long sum = 0;
        for (int i = 0; i < 300_000; i++) sum = sum * 3 + (int) low.invokeExact(MemorySegment.ofArray(table), 1.0, i & 3);
        say("hot and critical", sum);
    }

    public static void main(String[] args) throws Throwable {
        System.loadLibrary("foreigncalls");
        try (Arena arena = Arena.ofShared()) {
            manyArguments(arena);
            hotCriticalCalls();
            struct("mixed", arena, MemoryLayout.structLayout(JAVA_DOUBLE, JAVA_LONG), arena.allocateFrom(JAVA_DOUBLE, 1.5, -2.5));
            struct("floats", arena, MemoryLayout.structLayout(JAVA_FLOAT, JAVA_FLOAT, JAVA_FLOAT), arena.allocateFrom(JAVA_FLOAT, 1, 2, 3));
            struct("large", arena, MemoryLayout.structLayout(MemoryLayout.sequenceLayout(5, JAVA_LONG)), arena.allocateFrom(JAVA_LONG, 5, 6, 7, 8, -9));
            heapSegments();
            threadOfC(arena);
        }
        stubsAreFreed();
    }
}

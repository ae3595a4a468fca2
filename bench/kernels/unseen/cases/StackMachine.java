import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A bytecode interpreter with a switch runs assembled programs: recursion, a sieve, and Collatz sequences. */
public final class StackMachine implements Harness.Case {
    private enum Op { PUSH, GET, SET, LOAD, STORE, ADD, SUB, MUL, DIV, REM, LESS, JUMP, UNLESS, CALL, RETURN }

    private record Instruction(Op op, int operand) {}

    private static final int LOCALS = 4;

    private static final String FIBONACCI = """
            start: get.0 push.2 less unless.recur get.0 return
            recur: get.0 push.1 sub call.start get.0 push.2 sub call.start add return""";
    private static final String SIEVE = """
            push.2 set.1 push.0 set.3
            outer: get.1 get.0 less unless.done get.1 load unless.prime jump.next
            prime: get.3 push.1 add set.3 get.1 get.1 mul set.2
            inner: get.2 get.0 less unless.next get.2 push.1 store get.2 get.1 add set.2 jump.inner
            next: get.1 push.1 add set.1 jump.outer
            done: get.3 return""";
    private static final String COLLATZ = """
            push.0 set.2
            outer: get.0 unless.done get.0 set.1
            step: push.1 get.1 less unless.next get.2 push.1 add set.2
            get.1 push.2 rem unless.even get.1 push.3 mul push.1 add set.1 jump.step
            even: get.1 push.2 div set.1 jump.step
            next: get.0 push.1 sub set.0 jump.outer
            done: get.2 return""";

    private final Instruction[] fibonacci = assemble(FIBONACCI), sieve = assemble(SIEVE), collatz = assemble(COLLATZ);

    private static Instruction[] assemble(String source) {
        Map<String, Integer> labels = new HashMap<>();
        List<String[]> words = new ArrayList<>();
        for (String word : source.split("\\s+")) {
            if (word.endsWith(":")) labels.put(word.replace(":", ""), words.size());
            else words.add(word.split("\\."));
        }
        return words.stream().map(parts -> {
            String operand = parts.length > 1 ? parts[1] : "0";
            int value = labels.containsKey(operand) ? labels.get(operand) : Integer.parseInt(operand);
            return new Instruction(Op.valueOf(parts[0].toUpperCase(Locale.ROOT)), value);
        }).toArray(Instruction[]::new);
    }

    private static final class Machine {
        private final long[] stack = new long[1024], memory = new long[1 << 17];
        private final int[] calls = new int[256];
        private int top, base, depth;

        private void push(long value) {
            if (top == stack.length) throw new IllegalStateException("stack overflow");
            stack[top++] = value;
        }

        private long pop() {
            return stack[--top];
        }

        long run(Instruction[] code, long argument) {
            stack[0] = argument;
            top = LOCALS;
            for (int next = 0; ; ) {
                Instruction instruction = code[next++];
                switch (instruction.op()) {
                    case PUSH -> push(instruction.operand());
                    case GET -> push(stack[base + instruction.operand()]);
                    case SET -> stack[base + instruction.operand()] = pop();
                    case LOAD -> push(memory[(int) pop()]);
                    case STORE -> { long value = pop(); memory[(int) pop()] = value; }
                    case ADD -> push(pop() + pop());
                    case SUB -> { long right = pop(); push(pop() - right); }
                    case MUL -> push(pop() * pop());
                    case DIV -> { long right = pop(); push(pop() / right); }
                    case REM -> { long right = pop(); push(pop() % right); }
                    case LESS -> { long right = pop(); push(pop() < right ? 1 : 0); }
                    case JUMP -> next = instruction.operand();
                    case UNLESS -> { if (pop() == 0) next = instruction.operand(); }
                    case CALL -> {
                        calls[depth++] = next;
                        calls[depth++] = base;
                        base = top - 1;
                        top = base + LOCALS;
                        next = instruction.operand();
                    }
                    case RETURN -> {
                        long result = pop();
                        if (depth == 0) return result;
                        top = base;
                        base = calls[--depth];
                        next = calls[--depth];
                        push(result);
                    }
                }
            }
        }
    }

    @Override
    public long iterate() {
        long sum = new Machine().run(fibonacci, 26);
        sum = sum * 31 + new Machine().run(sieve, 1 << 17);
        return sum * 31 + new Machine().run(collatz, 3000);
    }

    public static void main(String[] args) throws Exception {
        Harness.measure(new StackMachine(), args);
    }
}

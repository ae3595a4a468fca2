import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;

/** A game of Connect Four between two players that search with alpha-beta pruning and a transposition table. */
public final class ConnectFour implements Harness.Case {
    private enum Disc {
        RED, YELLOW;

        Disc opponent() {
            return this == RED ? YELLOW : RED;
        }
    }

    private record Known(int depth, int lowest, int highest) {}

    private static final int COLUMNS = 7, ROWS = 6, WIN = 100_000;
    private static final int[] ORDER = {3, 2, 4, 1, 5, 0, 6};
    private static final int[][] DIRECTIONS = {{1, 0}, {0, 1}, {1, 1}, {1, -1}};
    private static final long[] KEYS = new SplittableRandom(151).longs(2 * COLUMNS * ROWS).toArray();

    private static final class Board {
        private final Disc[][] cells = new Disc[COLUMNS][ROWS];
        private final int[] heights = new int[COLUMNS];
        private long key;

        boolean hasRoom(int column) {
            return heights[column] < ROWS;
        }

        void drop(int column, Disc disc) {
            key ^= KEYS[2 * (column * ROWS + heights[column]) + disc.ordinal()];
            cells[column][heights[column]++] = disc;
        }

        void takeBack(int column) {
            int row = --heights[column];
            key ^= KEYS[2 * (column * ROWS + row) + cells[column][row].ordinal()];
            cells[column][row] = null;
        }

        private int run(int column, int row, int right, int up, Disc disc) {
            int length = 0;
            for (int c = column + right, r = row + up; c >= 0 && c < COLUMNS && r >= 0 && r < ROWS; c += right, r += up) {
                if (cells[c][r] != disc) break;
                length++;
            }
            return length;
        }

        /** How good it would be to drop a disc there. */
        int promise(int column, Disc disc) {
            int score = 3 - Math.abs(column - 3), row = heights[column];
            for (int[] step : DIRECTIONS) {
                int line = run(column, row, step[0], step[1], disc) + run(column, row, -step[0], -step[1], disc);
                if (line >= 3) return WIN;
                score += 4 * line * line;
            }
            return score;
        }
    }

    private final Map<Long, Known> table = new HashMap<>();
    private long visited;

    private int valueOf(Board board, int column, Disc mover, int depth, int alpha, int beta) {
        int gain = board.promise(column, mover);
        if (gain == WIN) return WIN + depth;
        if (depth == 0) return gain;
        board.drop(column, mover);
        int value = gain - search(board, mover.opponent(), depth - 1, gain - beta, gain - alpha);
        board.takeBack(column);
        return value;
    }

    private int search(Board board, Disc mover, int depth, int alpha, int beta) {
        visited++;
        Known known = table.get(board.key);
        if (known != null && known.depth() >= depth) {
            if (known.lowest() >= beta || known.lowest() == known.highest()) return known.lowest();
            if (known.highest() <= alpha) return known.highest();
        }
        int best = -2 * WIN;
        for (int column : ORDER) {
            if (!board.hasRoom(column)) continue;
            best = Math.max(best, valueOf(board, column, mover, depth, Math.max(alpha, best), beta));
            if (best >= beta) break;
        }
        table.put(board.key, new Known(depth, best > alpha ? best : -2 * WIN, best < beta ? best : 2 * WIN));
        return best;
    }

    @Override
    public long iterate() {
        Board board = new Board();
        long moves = visited = 0;
        Disc mover = Disc.RED;
        for (int turn = 0; turn < 14; turn++, mover = mover.opponent()) {
            table.clear();
            int choice = -1, best = -3 * WIN;
            for (int column : ORDER) {
                int value = board.hasRoom(column) ? valueOf(board, column, mover, 8, best, 3 * WIN) : best;
                if (value > best) {
                    best = value;
                    choice = column;
                }
            }
            board.drop(choice, mover);
            moves = moves * COLUMNS + choice;
        }
        return moves * 31 + visited;
    }

    public static void main(String[] args) throws Exception {
        Harness.measure(new ConnectFour(), args);
    }
}

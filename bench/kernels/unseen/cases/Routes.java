import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.PriorityQueue;

/** Shortest routes on a road map, by Dijkstra's algorithm and by A*, and a breadth-first search of its districts. */
public final class Routes implements Harness.Case {
    private record Road(Junction to, double minutes) {}

    private record Junction(int id, double x, double y, List<Road> roads) {
        double distanceTo(Junction other) {
            double dx = x - other.x, dy = y - other.y;
            return Math.sqrt(dx * dx + dy * dy);
        }
    }

    private record Visit(Junction junction, double cost, double estimate) implements Comparable<Visit> {
        @Override
        public int compareTo(Visit other) {
            return Double.compare(estimate, other.estimate);
        }
    }

    private static final int SIDE = 150;

    private final List<Junction> junctions = new ArrayList<>();
    private final int[] trips = Inputs.ints(111, 40, SIDE * SIDE);

    Routes() {
        double[] noise = Inputs.doubles(112, 4 * SIDE * SIDE);
        for (int id = 0; id < SIDE * SIDE; id++) {
            double x = id % SIDE + noise[4 * id] / 2, y = id / SIDE + noise[4 * id + 1] / 2;
            junctions.add(new Junction(id, x, y, new ArrayList<>()));
            if (id % SIDE > 0) connect(id, id - 1, noise[4 * id + 2]);
            if (id >= SIDE) connect(id, id - SIDE, noise[4 * id + 3]);
        }
    }

    private void connect(int first, int second, double congestion) {
        if (congestion > 0.88) return;
        Junction a = junctions.get(first), b = junctions.get(second);
        double minutes = a.distanceTo(b) * (1 + 2 * congestion);
        a.roads().add(new Road(b, minutes));
        b.roads().add(new Road(a, minutes));
    }

    private List<Junction> route(Junction from, Junction to, boolean isGuided) {
        double[] best = new double[junctions.size()];
        Arrays.fill(best, Double.POSITIVE_INFINITY);
        Junction[] previous = new Junction[junctions.size()];
        PriorityQueue<Visit> frontier = new PriorityQueue<>();
        best[from.id()] = 0;
        frontier.add(new Visit(from, 0, 0));
        while (!frontier.isEmpty()) {
            Visit visit = frontier.poll();
            if (visit.junction() == to) break;
            if (visit.cost() > best[visit.junction().id()]) continue;
            for (Road road : visit.junction().roads()) {
                double cost = visit.cost() + road.minutes();
                if (cost < best[road.to().id()]) {
                    best[road.to().id()] = cost;
                    previous[road.to().id()] = visit.junction();
                    frontier.add(new Visit(road.to(), cost, cost + (isGuided ? road.to().distanceTo(to) : 0)));
                }
            }
        }
        List<Junction> path = new ArrayList<>();
        for (Junction step = to; step != null; step = previous[step.id()]) path.add(step);
        return path.reversed();
    }

    private int countDistricts() {
        boolean[] seen = new boolean[junctions.size()];
        Deque<Junction> waiting = new ArrayDeque<>();
        int count = 0;
        for (Junction start : junctions) {
            if (seen[start.id()]) continue;
            count++;
            for (waiting.add(start); !waiting.isEmpty(); ) {
                for (Road road : waiting.remove().roads()) {
                    if (!seen[road.to().id()]) waiting.add(road.to());
                    seen[road.to().id()] = true;
                }
            }
        }
        return count;
    }

    @Override
    public long iterate() {
        long sum = countDistricts();
        for (int i = 0; i < trips.length; i += 2) {
            for (Junction step : route(junctions.get(trips[i]), junctions.get(trips[i + 1]), i % 4 == 0)) {
                sum = sum * 31 + step.id();
            }
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.measure(new Routes(), args);
    }
}

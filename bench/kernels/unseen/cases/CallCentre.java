import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.DoubleSummaryStatistics;
import java.util.EnumMap;
import java.util.Map;
import java.util.Random;
import java.util.TreeSet;

/** A discrete-event simulation of callers who queue for teams of agents, are passed on, or hang up. */
public final class CallCentre implements Harness.Case {
    private enum Topic { SALES, BILLING, SUPPORT }

    private record Event(double time, long serial, Runnable action) {}

    private static final class Clock {
        private final TreeSet<Event> agenda =
                new TreeSet<>(Comparator.comparingDouble(Event::time).thenComparingLong(Event::serial));
        private final Random random = new Random(161);
        private double now;
        private long serial;

        Event afterAbout(double mean, Runnable action) {
            Event event = new Event(now - mean * StrictMath.log(1 - random.nextDouble()), serial++, action);
            agenda.add(event);
            return event;
        }

        void runUntil(double end) {
            while (now < end) {
                Event event = agenda.pollFirst();
                now = event.time();
                event.action().run();
            }
        }
    }

    private static final class Call {
        double queuedAt;
        Event hangUp;
    }

    private final class Team {
        final Deque<Call> queue = new ArrayDeque<>();
        final DoubleSummaryStatistics waits = new DoubleSummaryStatistics();
        final double minutesPerCall;
        int idleAgents, lostCalls;

        Team(int agents, double minutesPerCall) {
            this.idleAgents = agents;
            this.minutesPerCall = minutesPerCall;
        }

        void receive(Call call) {
            call.queuedAt = clock.now;
            if (idleAgents > 0) {
                idleAgents--;
                answer(call);
                return;
            }
            queue.addLast(call);
            call.hangUp = clock.afterAbout(8, () -> {
                queue.remove(call);
                lostCalls++;
            });
        }

        private void answer(Call call) {
            waits.accept(clock.now - call.queuedAt);
            clock.afterAbout(minutesPerCall, () -> finish(call));
        }

        private void finish(Call call) {
            Call next = queue.pollFirst();
            if (next == null) {
                idleAgents++;
            } else {
                clock.agenda.remove(next.hangUp);
                answer(next);
            }
            if (clock.random.nextInt(100) < 15) teams.get(Topic.SUPPORT).receive(call);
        }
    }

    private final Map<Topic, Team> teams = new EnumMap<>(Topic.class);
    private Clock clock;

    private void ring() {
        teams.get(Topic.values()[clock.random.nextInt(teams.size())]).receive(new Call());
        clock.afterAbout(0.05, this::ring);
    }

    @Override
    public long iterate() {
        clock = new Clock();
        teams.put(Topic.SALES, new Team(28, 4));
        teams.put(Topic.BILLING, new Team(20, 3));
        teams.put(Topic.SUPPORT, new Team(66, 7));
        ring();
        clock.runUntil(3 * 24 * 60);
        long sum = 0;
        for (Team team : teams.values()) {
            sum = sum * 31 + team.lostCalls + team.waits.getCount() + Math.round(team.waits.getAverage() * 1e6);
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.measure(new CallCentre(), args);
    }
}

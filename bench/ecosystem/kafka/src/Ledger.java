import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.*;
import java.util.concurrent.Semaphore;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.*;

/** `produce PORT BROKER_PID` notes which records were acknowledged, and `consume PORT` looks for them. */
public class Ledger {
    static final String TOPIC = "ledger";
    static final int RECORDS = 300_000, IN_FLIGHT = 2000, PARTITIONS = 3;
    static final Path ACKNOWLEDGED = Path.of("acknowledged");

    static byte[] value(int number) {
        byte[] bytes = new byte[200];
        new SplittableRandom(number).nextBytes(bytes);
        return bytes;
    }

    static void produce(String broker, ProcessHandle victim) throws Exception {
        var producer = new KafkaProducer<>(Map.of("bootstrap.servers", broker, "acks", "all", "linger.ms", "1"),
            new IntegerSerializer(), new ByteArraySerializer());
        producer.partitionsFor(TOPIC);
        BitSet acknowledged = new BitSet();
        Semaphore window = new Semaphore(IN_FLIGHT);
        long[] nanos = new long[RECORDS + IN_FLIGHT];
        long start = System.nanoTime();
        for (int i = 0; i < nanos.length; i++) {
            window.acquire();
            int number = i;
            long sent = System.nanoTime();
            producer.send(new ProducerRecord<>(TOPIC, number % PARTITIONS, number, value(number)), (_, error) -> {
                if (error == null) acknowledged.set(number);
                nanos[number] = System.nanoTime() - sent;
                window.release();
            });
        }
        double seconds = (System.nanoTime() - start) / 1e9;
        victim.destroyForcibly();
        producer.close(Duration.ZERO);
        Files.write(ACKNOWLEDGED, acknowledged.toByteArray());
        Arrays.sort(nanos, 0, RECORDS);
        Files.writeString(Path.of("figures.json"),
            "{\"per_s\": " + RECORDS / seconds + ", \"p99_ms\": " + nanos[RECORDS / 100 * 99] / 1e6 + "}");
        System.out.println("at least " + RECORDS + " acknowledged: " + (acknowledged.cardinality() >= RECORDS));
    }

    static void consume(String broker) throws Exception {
        BitSet missing = BitSet.valueOf(Files.readAllBytes(ACKNOWLEDGED));
        int[] next = {0, 1, 2};
        int wrong = 0;
        try (var consumer = new KafkaConsumer<>(Map.of("bootstrap.servers", broker, "group.id", "audit",
                "auto.offset.reset", "earliest"), new IntegerDeserializer(), new ByteArrayDeserializer())) {
            consumer.subscribe(List.of(TOPIC));
            long deadline = System.nanoTime() + Duration.ofMinutes(2).toNanos();
            while (!missing.isEmpty() && System.nanoTime() < deadline) {
                for (var record : consumer.poll(Duration.ofMillis(100))) {
                    int number = record.key();
                    if (number != next[record.partition()] || !Arrays.equals(record.value(), value(number))) wrong++;
                    next[record.partition()] = number + PARTITIONS;
                    missing.clear(number);
                }
            }
            consumer.commitSync();
        }
        System.out.println("lost " + missing.cardinality() + ", damaged or out of order " + wrong);
    }

    public static void main(String[] arguments) throws Exception {
        String broker = "127.0.0.1:" + arguments[1];
        if (arguments[0].equals("produce")) produce(broker, ProcessHandle.of(Long.parseLong(arguments[2])).orElseThrow());
        else consume(broker);
    }
}

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.SparkSession;

public class Sales {
    public static void main(String[] arguments) {
        SparkSession spark = SparkSession.builder().appName("sales").getOrCreate();
        Set<String> executors = ConcurrentHashMap.newKeySet();
        spark.sparkContext().addSparkListener(new SparkListener() {
            @Override
            public void onTaskEnd(SparkListenerTaskEnd task) {
                executors.add(task.taskInfo().executorId());
                if (!task.taskInfo().successful()) System.out.println("a task failed: " + task.reason());
            }
        });
        spark.sql("""
            select id, pmod(hash(id), 50000) as customer, pmod(hash(id, 1), 10000) as cents,
                   date_add(date '2020-01-01', pmod(hash(id, 2), 1461)) as day
            from range(0, 2000000, 1, 4)""").write().parquet("orders");
        spark.read().parquet("orders").createOrReplaceTempView("orders");
        spark.sql("""
            with customers as (select id, concat('region ', pmod(hash(id), 23)) as region from range(0, 50000, 1, 2)),
                 totals as (select region, year(day) as year, sum(cents) as cents, count(distinct customer) as buyers
                            from orders join customers on customer = customers.id group by all)
            select *, rank() over (partition by year order by cents desc) as place from totals order by year, place""")
            .collectAsList().forEach(System.out::println);
        spark.stop();
        System.out.println("executors that ran tasks: " + executors.size());
    }
}

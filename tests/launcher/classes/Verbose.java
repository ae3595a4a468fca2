import java.lang.management.ManagementFactory;

/** Says on standard error what the memory bean makes of -Xlog, and turns that off. */
public class Verbose {
    public static void main(String[] args) {
        var memory = ManagementFactory.getMemoryMXBean();
        boolean before = memory.isVerbose();
        memory.setVerbose(false);
        System.err.println(before + " " + memory.isVerbose() + " " + ManagementFactory.getClassLoadingMXBean().isVerbose());
    }
}

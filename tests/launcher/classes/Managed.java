import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.net.InetAddress;
import java.net.ServerSocket;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Recording;

/** What tools do to a VM: connect to its JMX agent, and probe for the Flight Recorder. */
public class Managed {
    static class Tick extends Event {}

    static void connect(String port) throws Exception {
        try (var connector = JMXConnectorFactory.connect(new JMXServiceURL("service:jmx:rmi:///jndi/rmi://127.0.0.1:" + port + "/jmxrmi"))) {
            var threads = ManagementFactory.getPlatformMXBean(connector.getMBeanServerConnection(), ThreadMXBean.class);
            System.out.println(threads.getThreadInfo(Thread.currentThread().threadId()).getThreadName());
        }
    }

    static void probeRecorder() {
        Tick tick = new Tick();
        tick.commit();
        System.out.println(FlightRecorder.isAvailable() + " " + tick.isEnabled() + " " + (ManagementFactory.getPlatformMBeanServer().getMBeanCount() > 0));
        try (Recording _ = new Recording()) {
            System.out.println("recording");
        } catch (IllegalStateException e) {
            System.out.println(e.getMessage());
        }
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "connect" -> connect(System.getProperty("com.sun.management.jmxremote.port"));
            case "recorder" -> probeRecorder();
            default -> {
                try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                    System.out.println(socket.getLocalPort());
                }
            }
        }
    }
}

// Does what JConsole does to watch a local process, and prints what it learns.
import com.sun.tools.attach.VirtualMachine;
import java.lang.management.ManagementFactory;
import java.lang.management.RuntimeMXBean;
import javax.management.MBeanOperationInfo;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

public class Console {
    public static void main(String[] arguments) throws Exception {
        for (var each : VirtualMachine.list())
            if (each.id().equals(arguments[0])) System.out.println("listed as " + each.displayName());
        VirtualMachine vm = VirtualMachine.attach(arguments[0]);
        System.out.println("colour " + vm.getSystemProperties().getProperty("colour"));
        System.out.println("command " + vm.getAgentProperties().getProperty("sun.java.command"));
        try (JMXConnector connector = JMXConnectorFactory.connect(new JMXServiceURL(vm.startLocalManagementAgent()))) {
            MBeanServerConnection server = connector.getMBeanServerConnection();
            System.out.println("pid " + ManagementFactory.getPlatformMXBean(server, RuntimeMXBean.class).getPid());
            ObjectName commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
            for (MBeanOperationInfo each : server.getMBeanInfo(commands).getOperations())
                System.out.println("operation " + each.getName() + " " + each.getSignature().length);
            System.out.println(server.invoke(commands, "vmVersion", null, null));
        }
        vm.detach();
    }
}

// Prints what the NetBeans profiler's library, which VisualVM uses too, finds in a heap dump.
import java.io.File;
import java.util.List;
import org.netbeans.lib.profiler.heap.*;

public class ReadDump {
    static String root(Heap heap, String className) {
        Instance instance = (Instance) heap.getJavaClassByName(className).getInstances().get(0);
        StringBuilder path = new StringBuilder();
        for (; !instance.isGCRoot(); instance = instance.getNearestGCRootPointer())
            path.append(instance.getJavaClass().getName()).append(" < ");
        GCRoot root = heap.getGCRoot(instance);
        if (!(root instanceof JavaFrameGCRoot frame)) return path + root.getKind();
        return path.toString() + frame.getThreadGCRoot().getStackTrace()[frame.getFrameNumber()];
    }

    static void describePatient(Heap heap, JavaClass patient) {
        List<?> samples = ((ObjectArrayInstance) patient.getValueOfStaticField("samples")).getValues();
        Instance last = (Instance) samples.getLast();
        for (String field : List.of("small", "fraction", "number", "large", "letter"))
            System.out.println("field " + field + " " + last.getValueOfField(field));
        List<?> longs = ((PrimitiveArrayInstance) patient.getValueOfStaticField("longs")).getValues();
        System.out.println("last long " + longs.getLast());
        for (String name : List.of("Patient$InFrame", "Patient$InParkedFrame"))
            if (heap.getJavaClassByName(name) != null) System.out.println("root " + name + ": " + root(heap, name));
    }

    public static void main(String[] arguments) throws Exception {
        Heap heap = HeapFactory.createHeap(new File(arguments[0]));
        for (Object each : heap.getAllClasses())
            if (each instanceof JavaClass type && type.getInstancesCount() > 0)
                System.out.println("class " + type.getInstancesCount() + " " + type.getName());
        System.out.println("java.vm.vendor " + heap.getSystemProperties().getProperty("java.vm.vendor"));
        JavaClass patient = heap.getJavaClassByName("Patient");
        if (patient != null) describePatient(heap, patient);
    }
}

// The name and the generic signature of a record component are interned strings.
import static support.Check.*;

public class RecordComponents {
    record Pair<T>(T first, int second) {}

    public static void main(String[] args) {
        for (var component : Pair.class.getRecordComponents())
            say(component, component.getName() == "first", component.getGenericSignature() == "TT;", component.getAccessor());
    }
}

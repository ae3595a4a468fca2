// A Method that is looked up anew for each hot call still knows whether it depends on its caller.
import static support.Check.*;

import module java.base;

public class FreshReflection {
    public static void main(String[] args) throws Exception {
        var seen = new TreeSet<String>();
        for (int i = 0; i < 150_000; i++)
            seen.add(((MethodHandles.Lookup) MethodHandles.class.getMethod(i % 2 == 0 ? "lookup" : "publicLookup").invoke(null)).lookupClass().getName());
        say(seen);
    }
}

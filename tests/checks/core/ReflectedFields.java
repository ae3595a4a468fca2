// Field.get and Field.set behave alike at a field's first use and after thousands.
import static support.Check.*;

import module java.base;

public class ReflectedFields {
    static class Fields {
        boolean z; byte b = -1; char c = 'c'; short s = -2; volatile int i = -3; long l = 1L << 40; float f = 0.5f; double d = 0.25;
        CharSequence text = "text"; final Object fixed = new String("fixed"); static long shared; static final Object CONSTANT = 1;
    }
    record Point(int x) {}
    static class Lazy { static { say("initialized"); } static int value = 4; }
    static class Broken { static int value = 1 / Lazy.value / (Lazy.value - 4); }

    // A class of its own for each use, so that no refusal has warmed the field up.
    static Class<?> freshFields() throws Exception {
        byte[] file = Fields.class.getResourceAsStream("ReflectedFields$Fields.class").readAllBytes();
        return MethodHandles.lookup().defineHiddenClass(file, true).lookupClass();
    }

    static Object describe(Value value) {
        try {
            Object result = value.get();
            return result == null ? null : result.getClass().getSimpleName() + " " + result;
        } catch (Throwable e) {
            return e.getClass().getSimpleName() + (e instanceof NullPointerException ? "" : " " + String.valueOf(e.getMessage()).replaceAll("/0x\\w+", ""));
        }
    }

    interface Use { Object on(Field field, Object target) throws Exception; }

    static Use setting(Use use) { return (field, target) -> { use.on(field, target); return field.get(target); }; }

    public static void main(String[] args) throws Exception {
        List<Use> uses = new ArrayList<>(List.of(Field::get, Field::getBoolean, Field::getChar, Field::getShort, Field::getLong, Field::getDouble,
            (f, t) -> f.get(null), (f, t) -> f.get("stranger"),
            setting((f, t) -> { f.setBoolean(t, true); return null; }), setting((f, t) -> { f.setByte(t, (byte) -7); return null; }),
            setting((f, t) -> { f.setLong(t, -1L << 33); return null; }), setting((f, t) -> { f.setFloat(t, 1.5f); return null; })));
        for (Object value : new Object[] {true, 'x', (short) -9, 2.5, "new", null}) uses.add(setting((f, t) -> { f.set(t, value); return null; }));
        for (Use use : uses) {
            Class<?> type = freshFields();
            Object target = type.getDeclaredConstructor().newInstance();
            for (Field field : type.getDeclaredFields()) say(field.getName(), describe(() -> use.on(field, target)));
        }

        Fields fields = new Fields();
        Field fixed = Fields.class.getDeclaredField("fixed"), number = Fields.class.getDeclaredField("i"), x = Point.class.getDeclaredField("x");
        fixed.setAccessible(true);
        fixed.set(fields, "changed");
        say(fixed.get(fields));
        attempt("final, not accessible", () -> Fields.class.getDeclaredField("fixed").set(fields, "again"));
        x.setAccessible(true);
        attempt("record", () -> x.setInt(new Point(1), 2));
        see("lazy", () -> Lazy.class.getDeclaredField("value").get(null));
        see("broken", () -> Broken.class.getDeclaredField("value").get(null));
        for (int i = 0; i < 60_000; i++) number.setInt(fields, (Integer) number.get(fields) + 1);
        say(fields.i);
    }
}

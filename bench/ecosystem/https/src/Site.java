import java.io.File;
import java.security.KeyStore;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.net.ssl.KeyManagerFactory;

/** What both TLS servers answer, and their key. */
class Site {
    record Answer(int status, String text) {}

    static Answer answer(String path, byte[] body) {
        if (!Thread.currentThread().isVirtual()) return new Answer(500, "not on a virtual thread");
        if (path.startsWith("/squares/")) {
            IntStream numbers = IntStream.range(0, Integer.parseInt(path.substring("/squares/".length())));
            return new Answer(200, numbers.mapToObj(n -> Integer.toString(n * n)).collect(Collectors.joining(" ")));
        }
        if (!path.equals("/digest")) return new Answer(404, "no " + path);
        try {
            return new Answer(200, HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(body)));
        } catch (NoSuchAlgorithmException error) {
            throw new AssertionError(error);
        }
    }

    static KeyManagerFactory keys() throws Exception {
        char[] password = "loopback".toCharArray();
        KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(KeyStore.getInstance(new File("server.p12"), password), password);
        return keys;
    }
}

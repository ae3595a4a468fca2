import module java.base;

// sizes: 10 100

/** Opens a TLS connection on loopback, with a full handshake, and sends that many records of 16 KB through it. */
public final class Tls {
    private static final String PASSWORD = "loopback";

    private static SSLContext selfSigned() throws Exception {
        Path store = Corner.scratchFile("keys.p12");
        new ProcessBuilder(System.getProperty("java.home") + "/bin/keytool", "-genkeypair", "-keyalg", "EC", "-dname", "CN=test",
            "-keystore", store.toString(), "-storepass", PASSWORD).start().waitFor();
        KeyStore keys = KeyStore.getInstance(store.toFile(), PASSWORD.toCharArray());
        KeyManagerFactory own = KeyManagerFactory.getInstance("PKIX");
        own.init(keys, PASSWORD.toCharArray());
        TrustManagerFactory trusted = TrustManagerFactory.getInstance("PKIX");
        trusted.init(keys);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(own.getKeyManagers(), trusted.getTrustManagers(), null);
        return context;
    }

    public static void main(String[] args) throws Exception {
        byte[] record = Inputs.bytes(1, 16_000);
        SSLContext context = selfSigned();
        ServerSocket server = context.getServerSocketFactory().createServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Corner.start(0, index -> {
            while (true) {
                try (Socket served = server.accept()) {
                    served.setTcpNoDelay(true);
                    served.getInputStream().skipNBytes((long) Corner.SIZE * record.length - 1);
                    served.getOutputStream().write(served.getInputStream().read());
                }
            }
        });
        Harness.measure(() -> {
            try (SSLSocket client = (SSLSocket) context.getSocketFactory().createSocket(server.getInetAddress(), server.getLocalPort())) {
                client.setTcpNoDelay(true);
                for (int i = 0; i < Corner.SIZE; i++) {
                    client.getOutputStream().write(record);
                }
                int answer = client.getInputStream().read();
                client.getSession().invalidate();
                return answer;
            }
        }, args);
    }
}

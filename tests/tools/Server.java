// Starts Tomcat on loopback, and has it open some sessions.
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.net.Proxy;
import java.net.URI;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;

public class Server extends HttpServlet {
    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) {
        request.getSession().setAttribute("query", request.getQueryString());
    }

    static void start() throws Exception {
        Logger.getLogger("").setLevel(Level.WARNING);
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir("tomcat");
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        Context context = tomcat.addContext("", null);
        Tomcat.addServlet(context, "sessions", new Server()).addMapping("/");
        tomcat.start();
        for (int i = 0; i < 100; i++) {
            URI page = URI.create("http://127.0.0.1:" + tomcat.getConnector().getLocalPort() + "/?" + i);
            page.toURL().openConnection(Proxy.NO_PROXY).getInputStream().close();
        }
    }
}

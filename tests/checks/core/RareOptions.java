// Options that `java -X` lists or old scripts have, and -Xlog in any case of letters, start or end the VM as on HotSpot.
import static support.Check.*;

import module java.base;

public class RareOptions {
    public static void main(String[] args) throws Exception {
        for (String option : List.of("-Xlog:GC=Info::UpTime", "-Xlog:gc::NONE", "-Xlog:gc=Loud", "-Xlog:help", "-Xinternalversion", "-Xmaxjitcodesize64m", "-Xprof")) {
            Process java = new ProcessBuilder(System.getProperty("java.home") + "/bin/java", option, "-version").redirectErrorStream(true).start();
            String output = new String(java.getInputStream().readAllBytes());
            say(option, java.waitFor(), "started " + output.contains("openjdk version"), "logged " + output.contains("Using "), "helped " + output.contains("uptimenanos"));
        }
    }
}

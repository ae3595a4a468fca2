<!-- Only names the reader of logs that harness/gc_logs.py fetches. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>carafe</groupId>
  <artifactId>log-reader</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>com.microsoft.gctoolkit</groupId>
      <artifactId>gctoolkit-parser</artifactId>
      <version>3.0.4</version>
    </dependency>
  </dependencies>
</project>

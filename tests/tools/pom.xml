<!-- Only names the reader of heap dumps that harness/tools.py fetches. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>carafe</groupId>
  <artifactId>dump-reader</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.netbeans.modules</groupId>
      <artifactId>org-netbeans-lib-profiler</artifactId>
      <version>RELEASE220</version>
    </dependency>
  </dependencies>
</project>

<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>carafe</groupId><artifactId>shop</artifactId><version>1</version></parent>
  <artifactId>orders</artifactId>
  <dependencies>
    <dependency><groupId>carafe</groupId><artifactId>prices</artifactId><version>1</version></dependency>
  </dependencies>
</project>

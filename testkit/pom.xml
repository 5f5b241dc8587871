<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.kermes</groupId>
    <artifactId>kermes</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>kermes-testkit</artifactId>
  <description>Fixtures that the tests of every module share</description>

  <dependencies>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter-api</artifactId>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.1</version>
    </dependency>
  </dependencies>
</project>

<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>example</groupId>
  <artifactId>examples</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <description>Projects that test with Kermes. Run mvn install -DskipTests one folder up, and then mvn test here</description>

  <modules>
    <module>boot3</module>
    <module>boot4</module>
    <module>jedis</module>
  </modules>
</project>

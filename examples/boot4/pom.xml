<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.springframework.boot</groupId>
    <artifactId>spring-boot-starter-parent</artifactId>
    <version>4.2.0</version>
    <relativePath/>
  </parent>

  <groupId>example</groupId>
  <artifactId>boot4</artifactId>
  <version>1</version>

  <properties>
    <kermes.version>0.1.0-SNAPSHOT</kermes.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-data-redis</artifactId>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-test</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.kermes</groupId>
      <artifactId>kermes-spring-boot</artifactId>
      <version>${kermes.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <!-- The application and its tests need no change for Boot 4. -->
  <build>
    <sourceDirectory>../boot3/src/main/java</sourceDirectory>
    <testSourceDirectory>../boot3/src/test/java</testSourceDirectory>
    <resources>
      <resource>
        <directory>../boot3/src/main/resources</directory>
      </resource>
    </resources>
    <testResources>
      <testResource>
        <directory>../boot3/src/test/resources</directory>
      </testResource>
    </testResources>
  </build>
</project>

<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.kermes</groupId>
    <artifactId>kermes</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>kermes-coverage</artifactId>
  <packaging>pom</packaging>
  <description>JaCoCo's report of what the unit tests cover in the modules below</description>

  <dependencies>
    <dependency>
      <groupId>dev.kermes</groupId>
      <artifactId>kermes-protocol</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.kermes</groupId>
      <artifactId>kermes-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.kermes</groupId>
      <artifactId>kermes-junit</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.kermes</groupId>
      <artifactId>kermes-shell</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.kermes</groupId>
      <artifactId>kermes-repair</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.kermes</groupId>
      <artifactId>kermes-check-aof</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.kermes</groupId>
      <artifactId>kermes-check-rdb</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.jacoco</groupId>
        <artifactId>jacoco-maven-plugin</artifactId>
        <executions>
          <execution>
            <phase>verify</phase>
            <goals>
              <goal>report-aggregate</goal>
            </goals>
            <configuration>
              <title>Kermes</title>
              <formats>HTML</formats>
              <outputDirectory>${project.build.directory}/report</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>

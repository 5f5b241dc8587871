<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.kermes</groupId>
    <artifactId>kermes</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>kermes-junit</artifactId>
  <description>A JUnit 5 extension that gives tests a real server</description>

  <dependencies>
    <dependency>
      <groupId>dev.kermes</groupId>
      <artifactId>kermes-server</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter-api</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>dev.kermes</groupId>
      <artifactId>kermes-testkit</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive combine.self="override"/>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Builds the Spring Boot projects as a user would, against a repository of their own. -->
    <profile>
      <id>boot</id>
      <activation>
        <property>
          <name>!skipTests</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-invoker-plugin</artifactId>
            <version>3.10.1</version>
            <executions>
              <execution>
                <goals>
                  <goal>install</goal>
                  <goal>run</goal>
                </goals>
              </execution>
            </executions>
            <configuration>
              <projectsDirectory>src/test/boot</projectsDirectory>
              <settingsFile>src/test/boot/settings.xml</settingsFile>
              <mergeUserSettings>true</mergeUserSettings>
              <cloneProjectsTo>${project.build.directory}/boot</cloneProjectsTo>
              <localRepositoryPath>${project.build.directory}/repository</localRepositoryPath>
              <goals>test</goals>
              <skipInvocation>${maven.test.skip}</skipInvocation>
              <streamLogsOnFailures>true</streamLogsOnFailures>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>

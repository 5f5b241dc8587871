<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.kermes</groupId>
    <artifactId>kermes</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>kermes-spring-boot</artifactId>
  <description>A server for the tests of a Spring Boot 3 or 4 application, and for running it locally</description>

  <dependencies>
    <dependency>
      <groupId>dev.kermes</groupId>
      <artifactId>kermes-server</artifactId>
      <version>${project.version}</version>
    </dependency>
    <!-- The oldest line that it is tested with. An application brings its own. -->
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-test</artifactId>
      <version>3.5.16</version>
      <scope>provided</scope>
    </dependency>
    <!-- So that it is installed for the examples too. -->
    <dependency>
      <groupId>dev.kermes</groupId>
      <artifactId>kermes-junit</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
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
        <executions>
          <execution>
            <id>sources</id>
            <goals>
              <goal>jar</goal>
            </goals>
            <configuration>
              <classifier>sources</classifier>
              <classesDirectory>src/main/java</classesDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Builds the example projects as a user would, against a repository of their own. -->
    <profile>
      <id>examples</id>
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
              <projectsDirectory>../examples</projectsDirectory>
              <pomIncludes>pom.xml</pomIncludes>
              <settingsFile>src/test/settings.xml</settingsFile>
              <mergeUserSettings>true</mergeUserSettings>
              <cloneProjectsTo>${project.build.directory}/examples</cloneProjectsTo>
              <localRepositoryPath>${project.build.directory}/repository</localRepositoryPath>
              <scope>test</scope>
              <goals>test</goals>
              <!-- Each of these JVMs lives for seconds, which the optimizing compiler would only lengthen. -->
              <mavenOpts>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC</mavenOpts>
              <properties>
                <argLine>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC</argLine>
                <kermes.version>${project.version}</kermes.version>
              </properties>
              <skipInvocation>${maven.test.skip}</skipInvocation>
              <streamLogsOnFailures>true</streamLogsOnFailures>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>

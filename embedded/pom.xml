<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.kermes</groupId>
    <artifactId>kermes</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>kermes-server</artifactId>
  <description>The server for embedding, with its libraries relocated so that they cannot clash with a program's</description>

  <properties>
    <shade.phase>package</shade.phase>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.kermes</groupId>
      <artifactId>kermes-core</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <!-- Or the last build's jar, with its old classes, would be shaded again. -->
          <forceCreation>true</forceCreation>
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
              <classesDirectory>../server/src/main/java</classesDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <version>3.6.2</version>
        <executions>
          <execution>
            <phase>${shade.phase}</phase>
            <goals>
              <goal>shade</goal>
            </goals>
          </execution>
        </executions>
        <configuration>
          <dependencyReducedPomLocation>${project.build.directory}/reduced-pom.xml</dependencyReducedPomLocation>
          <!-- By top-level domain, so that a new library needs no line. Netty's system properties move with its classes. -->
          <relocations>
            <relocation>
              <pattern>com.</pattern>
              <shadedPattern>dev.kermes.shaded.com.</shadedPattern>
              <excludes>
                <exclude>com.sun.**</exclude>
              </excludes>
            </relocation>
            <relocation>
              <pattern>io.</pattern>
              <shadedPattern>dev.kermes.shaded.io.</shadedPattern>
            </relocation>
            <relocation>
              <pattern>net.</pattern>
              <shadedPattern>dev.kermes.shaded.net.</shadedPattern>
            </relocation>
            <relocation>
              <pattern>org.</pattern>
              <shadedPattern>dev.kermes.shaded.org.</shadedPattern>
              <excludes>
                <exclude>org.graalvm.**</exclude>
                <exclude>org.ietf.**</exclude>
                <exclude>org.jspecify.**</exclude>
                <exclude>org.w3c.**</exclude>
                <exclude>org.xml.**</exclude>
              </excludes>
            </relocation>
            <!-- Netty works out this name from its package, and the library works out the package from its name. -->
            <relocation>
              <pattern>META-INF/native/libnetty</pattern>
              <shadedPattern>META-INF/native/libdev_kermes_shaded_netty</shadedPattern>
            </relocation>
          </relocations>
          <filters>
            <filter>
              <artifact>*:*</artifact>
              <excludes>
                <exclude>module-info.class</exclude>
                <exclude>META-INF/versions/**</exclude>
                <exclude>META-INF/INDEX.LIST</exclude>
                <exclude>META-INF/MANIFEST.MF</exclude>
                <exclude>META-INF/*.SF</exclude>
                <exclude>META-INF/*SA</exclude>
                <!-- A program's own tools would take these for its own Netty's. -->
                <exclude>META-INF/io.netty.versions.properties</exclude>
                <exclude>META-INF/native-image/**</exclude>
                <exclude>META-INF/services/reactor.*</exclude>
              </excludes>
            </filter>
            <filter>
              <artifact>io.netty:netty-common</artifact>
              <excludes>
                <exclude>META-INF/maven/org.jctools/**</exclude>
              </excludes>
            </filter>
            <filter>
              <artifact>io.netty:*:*:*-aarch_64</artifact>
              <excludes>
                <exclude>META-INF/maven/**</exclude>
              </excludes>
            </filter>
          </filters>
          <transformers>
            <transformer implementation="org.apache.maven.plugins.shade.resource.ServicesResourceTransformer"/>
            <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
              <resource>META-INF/LICENSE</resource>
            </transformer>
            <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
              <resource>META-INF/NOTICE</resource>
            </transformer>
          </transformers>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Relocating takes seconds, so a quick build leaves it until the jar is verified or installed. -->
    <profile>
      <id>quick</id>
      <activation>
        <property>
          <name>quick</name>
        </property>
      </activation>
      <properties>
        <shade.phase>verify</shade.phase>
      </properties>
    </profile>
  </profiles>
</project>

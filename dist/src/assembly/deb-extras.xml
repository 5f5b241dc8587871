<?xml version="1.0" encoding="UTF-8"?>
<!-- What the .deb does not take from the tarball. jdeb keeps symbolic links only if they come in an archive. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>deb-extras</id>
  <formats>
    <format>tar</format>
  </formats>
  <includeBaseDirectory>false</includeBaseDirectory>
  <fileSets>
    <fileSet>
      <directory>${project.build.directory}/deb</directory>
      <outputDirectory>.</outputDirectory>
      <excludes>
        <exclude>usr/share/kermes/**</exclude>
      </excludes>
      <fileMode>0644</fileMode>
      <directoryMode>0755</directoryMode>
    </fileSet>
  </fileSets>
  <files>
    <file>
      <source>src/deb/kermes.service</source>
      <outputDirectory>lib/systemd/system</outputDirectory>
      <fileMode>0644</fileMode>
    </file>
    <file>
      <source>src/deb/kermes-sentinel.service</source>
      <outputDirectory>lib/systemd/system</outputDirectory>
      <fileMode>0644</fileMode>
    </file>
    <file>
      <source>src/deb/sentinel.conf</source>
      <outputDirectory>etc/kermes</outputDirectory>
      <fileMode>0644</fileMode>
    </file>
  </files>
</assembly>

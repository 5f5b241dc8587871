<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>layout</id>
  <formats>
    <format>dir</format>
  </formats>
  <includeBaseDirectory>false</includeBaseDirectory>
  <componentDescriptors>
    <componentDescriptor>src/assembly/programs.xml</componentDescriptor>
  </componentDescriptors>
  <fileSets>
    <!-- An empty folder, so that a build keeps its class-data archives to itself. The packages have none. -->
    <fileSet>
      <directory>src/lib</directory>
      <outputDirectory>cache</outputDirectory>
      <directoryMode>0755</directoryMode>
      <excludes>
        <exclude>*/**</exclude>
      </excludes>
    </fileSet>
  </fileSets>
</assembly>

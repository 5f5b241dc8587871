@echo off
rem Shared by the launchers. Sets KERMES_JAVA and KERMES_OPTIONS for the module that the argument names.
rem A bare name would be looked for in the working folder first.
for %%j in (java.exe) do set "KERMES_JAVA=%%~$PATH:j"
if defined JAVA_HOME if exist "%JAVA_HOME%\bin\java.exe" set "KERMES_JAVA=%JAVA_HOME%\bin\java.exe"
if not defined KERMES_JAVA (
    echo Kermes needs Java 17 or later, but found none on PATH or in JAVA_HOME. 1>&2
    exit /b 1
)
set KERMES_OPTIONS=-XX:+DisplayVMOutputToStderr --enable-native-access=ALL-UNNAMED
set KERMES_OPTIONS=%KERMES_OPTIONS% -Djdk.console=java.base -Dkermes.terminals=console -Dkermes.launcherWaits=true
set KERMES_OPTIONS=%KERMES_OPTIONS% -cp "%~dp0kermes-%1-${project.version}.jar"
exit /b 0

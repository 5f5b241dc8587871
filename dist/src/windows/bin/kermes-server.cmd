@echo off
setlocal
call "%~dp0..\lib\launch.cmd" server
if errorlevel 1 exit /b 1
set KERMES_OPTIONS=%KERMES_OPTIONS% -XX:MaxRAMPercentage=10 -XX:MinRAMPercentage=13 -XX:MaxDirectMemorySize=2048g --add-opens=java.base/java.nio=ALL-UNNAMED -Dio.netty.tryReflectionSetAccessible=true
"%KERMES_JAVA%" %KERMES_OPTIONS% %KERMES_JAVA_OPTS% dev.kermes.server.Main %*
exit /b %ERRORLEVEL%

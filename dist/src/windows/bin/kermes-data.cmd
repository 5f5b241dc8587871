@echo off
setlocal
call "%~dp0..\lib\launch.cmd" data
if errorlevel 1 exit /b 1
set KERMES_OPTIONS=%KERMES_OPTIONS% -XX:MaxDirectMemorySize=2048g --add-opens=java.base/java.nio=ALL-UNNAMED -Dio.netty.tryReflectionSetAccessible=true
"%KERMES_JAVA%" %KERMES_OPTIONS% %KERMES_JAVA_OPTS% dev.kermes.data.Main %*
exit /b %ERRORLEVEL%

@echo off
setlocal
call "%~dp0..\lib\launch.cmd" server
if errorlevel 1 exit /b 1
"%KERMES_JAVA%" %KERMES_OPTIONS% %KERMES_JAVA_OPTS% dev.kermes.server.Main %* --sentinel
exit /b %ERRORLEVEL%

@echo off
setlocal
call "%~dp0..\lib\launch.cmd" shell
if errorlevel 1 exit /b 1
"%KERMES_JAVA%" %KERMES_OPTIONS% %KERMES_JAVA_OPTS% dev.kermes.shell.benchmark.BenchmarkMain %*
exit /b %ERRORLEVEL%

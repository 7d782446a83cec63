@echo off
rem Sets trustgaze up on first use (Windows), and runs it. Needs uv: winget install astral-sh.uv
rem   launch demo      any trustgaze command
rem   launch test      the tests
setlocal
set "root=%~dp0"
set "venv=%root%.venv"
set "extras="
for %%c in (run resume check fetch-edf) do if /i "%~1"=="%%c" set "extras=[eyelink]"
if /i "%~1"=="test" set "extras=[eyelink,test]"

rem Once this is done, nothing needs the network until the pinned versions change.
set "stamp=%venv%\installed%extras%.txt"
fc /b "%root%constraints.txt" "%stamp%" >nul 2>nul && goto ready
where uv >nul 2>nul || (echo Install uv first, then open a new terminal: winget install astral-sh.uv & exit /b 1)
set UV_SYSTEM_CERTS=1
if not exist "%venv%\Scripts\python.exe" uv venv --quiet --python 3.11 "%venv%" || exit /b 1
pushd "%root%"
uv pip install --quiet --compile-bytecode --python "%venv%\Scripts\python.exe" --constraints constraints.txt --editable ".%extras%" || exit /b 1
popd
copy /y "%root%constraints.txt" "%stamp%" >nul

:ready
if /i not "%~1"=="test" goto command
cd /d "%root%"
"%venv%\Scripts\python.exe" -m pytest --numprocesses 2
exit /b %errorlevel%

:command
"%venv%\Scripts\trustgaze.exe" %*

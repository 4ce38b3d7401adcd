/* The engine's services on Windows. */
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <windows.h>

#include "engine.h"

long probe_read(void* bytes, unsigned long size) { return (long)fread(bytes, 1, size, stdin); }

long probe_write(const void* bytes, unsigned long size) { return _write(_fileno(stdout), bytes, (unsigned)size); }

static HANDLE started;

static DWORD WINAPI start_and_work(void* work) {
    SetEvent(started);
    ((Code*)work)();
    return 0;
}

void run_on_two_threads(void (*work)(void)) {
    HANDLE other = CreateThread(NULL, 0, start_and_work, (void*)work, 0, NULL);
    if (!require(other != NULL, "there is no second thread")) return;
    WaitForSingleObject(started, INFINITE);
    work();
    WaitForSingleObject(other, INFINITE);
    CloseHandle(other);
}

void start_child(void) { require(0, "Windows has no fork"); }
void end_child(void) {}

/* A crash must not wait for a debugger. */
static LONG WINAPI stop(EXCEPTION_POINTERS* exception) {
    TerminateProcess(GetCurrentProcess(), exception->ExceptionRecord->ExceptionCode);
    return EXCEPTION_CONTINUE_SEARCH;
}

int main(void) {
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
    AddVectoredExceptionHandler(1, stop);
    started = CreateEventA(NULL, FALSE, FALSE, NULL);
    agent_run();
    return 0;
}

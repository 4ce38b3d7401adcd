/* The engine's services on Linux. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "engine.h"

static const char* script;
static size_t script_size;
/* A child shares it, so that the parent goes on where the child has stopped. */
static size_t* position;

long probe_read(void* bytes, unsigned long size) {
    if (size > script_size - *position) return 0;
    memcpy(bytes, script + *position, size);
    *position += size;
    return (long)size;
}

long probe_write(const void* bytes, unsigned long size) { return write(STDOUT_FILENO, bytes, size); }

static pthread_barrier_t start_line;

static void* start_together(void* work) {
    pthread_barrier_wait(&start_line);
    ((Code*)work)();
    return NULL;
}

void run_on_two_threads(void (*work)(void)) {
    pthread_t other;
    if (!require(pthread_create(&other, NULL, start_together, (void*)work) == 0, "there is no second thread")) return;
    start_together((void*)work);
    pthread_join(other, NULL);
}

void start_child(void) {
    const pid_t child = fork();
    int status = -1;
    if (child != 0 && (waitpid(child, &status, 0) != child || status != 0)) _exit(EXIT_FAILURE);
}

void end_child(void) { _exit(EXIT_SUCCESS); }

int main(void) {
    script_size = (size_t)lseek(STDIN_FILENO, 0, SEEK_END);
    script = mmap(NULL, script_size, PROT_READ, MAP_PRIVATE, STDIN_FILENO, 0);
    position = mmap(NULL, sizeof *position, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (script == MAP_FAILED || position == MAP_FAILED) return EXIT_FAILURE;
    pthread_barrier_init(&start_line, NULL, 2);
    agent_run();
    return EXIT_SUCCESS;
}

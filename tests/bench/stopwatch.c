/* stopwatch FILE COMMAND...: runs the command, and adds a line to FILE with the seconds that it took.
 * It is linked statically and does little else, since its own start counts against whoever launched it. */
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { FAILED = 125 };

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
    const double start = now();
    pid_t child = 0;
    int status = 0;

    if (argc < 3 || posix_spawnp(&child, argv[2], NULL, NULL, argv + 2, environ) != 0 || waitpid(child, &status, 0) < 0)
        return FAILED;

    const double seconds = now() - start;
    FILE *file = fopen(argv[1], "ae");
    if (!file)
        return FAILED;
    fprintf(file, "%f\n", seconds);
    return fclose(file) == 0 && WIFEXITED(status) ? WEXITSTATUS(status) : FAILED;
}

/* libFuzzer's entry points. The last argument is the folder of the corpus. */
#include "tests/fuzz/fuzz.h"

#include <limits.h>
#include <sodium.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static const char *corpus;

void seed(uint8_t kind, struct span bytes)
{
    static unsigned count;
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/seed-%u", corpus, count++);

    FILE *file = fopen(path, "we");
    if (file) {
        fputc(kind, file);
        fwrite(bytes.bytes ? bytes.bytes : &kind, 1, bytes.length, file);
        fclose(file);
    }
}

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    corpus = (*argv)[*argc - 1];
    if (sodium_init() < 0 || !test_folder_make())
        abort();
    atexit(test_folder_remove);
    set_up();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    fuzz(reader_of((struct span){bytes, length}));
    return 0;
}

/* Check's assertions work only inside its runner. Here one that fails is a finding. */
void _mark_point(const char *file, int line)
{
    (void)file, (void)line;
}

void _ck_assert_failed(const char *file, int line, const char *expr, const char *msg, ...)
{
    va_list arguments;

    fprintf(stderr, "%s:%d: %s: ", file, line, expr);
    va_start(arguments, msg);
    if (msg)
        vfprintf(stderr, msg, arguments);
    va_end(arguments);
    fprintf(stderr, ": %s\n", failure_text());
    abort();
}

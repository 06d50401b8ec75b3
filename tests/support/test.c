#include "tests/support/test.h"

#include <ftw.h>
#include <limits.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char folder[PATH_MAX / 2];

void fill_random(void *bytes, size_t length)
{
    static uint64_t seed[randombytes_SEEDBYTES / sizeof(uint64_t)];

    seed[0]++;
    randombytes_buf_deterministic(bytes, length, (const uint8_t *)seed);
}

size_t random_below(size_t bound)
{
    size_t value = 0;

    fill_random(&value, sizeof value);
    return value % bound;
}

const char *test_path(const char *name)
{
    static char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/%d-%s", folder, getpid(), name);
    return path;
}

const char *write_test_file(const char *name, const char *text)
{
    FILE *file = fopen(test_path(name), "we");

    ck_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
    return test_path(name);
}

static int remove_entry(const char *path, const struct stat *about, int type, struct FTW *walk)
{
    (void)about, (void)type, (void)walk;
    return remove(path);
}

bool test_folder_make(void)
{
    /* Stores wait for the disk at every change,
     * so they go to memory where there is such a place. */
    snprintf(folder, sizeof folder, "%s/symphony-test-XXXXXX",
             access("/dev/shm", W_OK) == 0 ? "/dev/shm" : "/tmp");
    return mkdtemp(folder) != NULL;
}

void test_folder_remove(void)
{
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

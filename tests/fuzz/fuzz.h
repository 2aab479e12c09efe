/* What the fuzz targets share. */
#ifndef FUZZ_H
#define FUZZ_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The input as a file in the working directory. */
static inline const char *as_file(const uint8_t *data, size_t size)
{
    static const char path[] = "input.so";
    unlink(path);
    FILE *file = fopen(path, "w");
    if (!file || fwrite(data, 1, size, file) != size || fclose(file) != 0)
        abort();
    return path;
}

/* Reads a string to its end, where the sanitizer can see it. */
static inline void touch(const char *text)
{
    for (const volatile char *letter = text; letter && *letter;)
        letter++;
}

#endif

/* All that the program writes goes through here. Both functions are safe in a signal handler. */
#ifndef OUTPUT_DESCRIPTOR_H
#define OUTPUT_DESCRIPTOR_H

#include <stdbool.h>
#include <stddef.h>

/* Waits for room even if the descriptor does not block. On failure errno says why. */
bool write_all(int descriptor, const char *bytes, size_t size);
/* Writes fixed words to standard error. Use it in place of stdio, which gives up on a full pipe. */
void tell(const char *text);

#endif

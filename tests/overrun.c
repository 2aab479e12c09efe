/* `overrun OFFSET` writes that far from the start of a piece of 10 bytes, which lies among others.
 */
#include <stdlib.h>

#include "base/arena.h"

int main(int count, char **arguments)
{
    struct arena arena = {0};
    /* Chunks grow with the arena, and the next one is to hold the farthest write. */
    arena_alloc(&arena, 8192, 1);
    arena_alloc(&arena, 10, 1);
    volatile char *piece = arena_alloc(&arena, 10, 1);
    arena_alloc(&arena, 10, 1);
    piece[strtol(arguments[count - 1], NULL, 10)] = 1;
    arena_release(&arena);
    return 0;
}

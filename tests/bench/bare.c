/* A process that ends at once. It is linked without glibc's start-up, to show what that costs. */
#include <unistd.h>

void leave(void);

void leave(void)
{
    _exit(0);
}

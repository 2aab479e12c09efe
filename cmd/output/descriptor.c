#include "output/descriptor.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

/* Clearing O_NONBLOCK instead would clear it for every process that shares the pipe. */
static bool wait_for_room(int descriptor)
{
    struct pollfd wanted = {.fd = descriptor, .events = POLLOUT};
    return poll(&wanted, 1, -1) >= 0 || errno == EINTR;
}

bool write_all(int descriptor, const char *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(descriptor, bytes + done, size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno == EINTR)
            continue;
        else if (errno != EAGAIN || !wait_for_room(descriptor))
            return false;
    }
    return true;
}

void tell(const char *text)
{
    write_all(STDERR_FILENO, text, strlen(text));
}

#include "output/sink.h"

#include <bsd/stdlib.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "output/escape.h"

static bool write_buffer(int descriptor, struct buffer *buffer)
{
    size_t size = buffer->used;
    buffer->used = 0;
    return write_all(descriptor, buffer->data, size);
}

void write_to_stdout(struct buffer *buffer)
{
    if (write_buffer(STDOUT_FILENO, buffer))
        return;
    /* A reader that has gone away has had all that it wanted. */
    if (errno != EPIPE)
        complain("standard output", "%s", strerror(errno));
    _exit(2);
}

void write_to_stderr(struct buffer *buffer)
{
    write_buffer(STDERR_FILENO, buffer);
}

void put_message(struct buffer *buffer, const char *path, const char *message)
{
    put(buffer, "eltool: ");
    if (path && *path) {
        put_name(buffer, path);
        put(buffer, ": ");
    }
    put_name(buffer, message);
    put_char(buffer, '\n');
}

void complain(const char *path, const char *format, ...)
{
    struct buffer line = {0};
    char *message;
    va_list values;
    va_start(values, format);
    int length = vasprintf(&message, format, values);
    va_end(values);
    put_message(&line, path, length < 0 ? "out of memory" : message);
    write_to_stderr(&line);
    buffer_release(&line);
    if (length >= 0)
        free(message);
}

static mode_t new_file_mode(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static bool replace_file(const char *path, mode_t mode, struct buffer *contents)
{
    char real[PATH_MAX], temporary[PATH_MAX + 8];
    /* A link stays a link, and the file behind it is replaced. */
    if (realpath(path, real))
        path = real;
    snprintf(temporary, sizeof temporary, "%s.XXXXXX", path);
    int descriptor = mkstemp(temporary);
    if (descriptor < 0)
        return false;
    bool written = fchmod(descriptor, mode) == 0 && write_buffer(descriptor, contents) &&
                   fsync(descriptor) == 0;
    if (close(descriptor) == 0 && written && rename(temporary, path) == 0)
        return true;
    int failure = errno;
    unlink(temporary);
    errno = failure;
    return false;
}

/* A device, a pipe or a link to nothing must be written to, never replaced. */
static bool write_through(const char *path, struct buffer *contents)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY, 0666);
    bool written = descriptor >= 0 && write_buffer(descriptor, contents);
    return descriptor >= 0 && close(descriptor) == 0 && written;
}

/* Such a name stands for a descriptor. Replacing the file behind it would lose what it holds. */
static int descriptor_named(const char *path)
{
    const char *problem = "not a descriptor";
    long long number = 0;
    if (!path || !strcmp(path, "-") || !strcmp(path, "/dev/stdout"))
        return STDOUT_FILENO;
    if (!strcmp(path, "/dev/stderr"))
        return STDERR_FILENO;
    if (!fnmatch("/dev/fd/*", path, FNM_PATHNAME) ||
        !fnmatch("/proc/self/fd/*", path, FNM_PATHNAME))
        number = strtonum(strrchr(path, '/') + 1, 0, INT_MAX, &problem);
    return problem ? -1 : (int)number;
}

bool output_is_replaced(const char *path)
{
    struct stat status;
    return descriptor_named(path) < 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static bool save_by_name(const char *path, struct buffer *contents)
{
    struct stat status;
    bool exists = stat(path, &status) == 0 || lstat(path, &status) == 0;
    return exists && !S_ISREG(status.st_mode)
               ? write_through(path, contents)
               : replace_file(path, exists ? status.st_mode & 0777 : new_file_mode(), contents);
}

bool save_output(const char *path, struct buffer *contents)
{
    int descriptor = descriptor_named(path);
    if (descriptor == STDOUT_FILENO) {
        write_to_stdout(contents);
        return true;
    }
    bool saved =
        descriptor >= 0 ? write_buffer(descriptor, contents) : save_by_name(path, contents);
    if (!saved)
        complain(path, "cannot be written: %s", strerror(errno));
    return saved;
}

#include "output/sink.h"

#include <ar.h>
#include <bsd/stdlib.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "output/escape.h"

enum {
    MOST_LINKS = 40
};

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
    /* A reader that has gone away wants no more output. */
    if (errno != EPIPE)
        complain("standard output", "%s", strerror(errno));
    _exit(2);
}

void write_to_stderr(struct buffer *buffer)
{
    write_buffer(STDERR_FILENO, buffer);
}

/* A log has one line for each message. */
void put_message(struct buffer *buffer, const char *path, const char *message)
{
    struct buffer line = {0};
    bool has_path = path && *path;
    put_format(&line, "eltool: %s%s%s", has_path ? path : "", has_path ? ": " : "", message);
    if (isatty(STDERR_FILENO)) {
        put_wrapped(buffer, buffer_text(&line), "    ", 4);
    } else {
        put_name(buffer, buffer_text(&line));
        put_char(buffer, '\n');
    }
    buffer_release(&line);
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

/* ---- Where a name leads. A function that fails leaves the reason in errno. ---- */

struct destination {
    int descriptor;      /* that the name stands for, or -1 */
    char path[PATH_MAX]; /* at the end of its links */
    bool exists;
    struct stat status;
};

static bool is_standard_output(const char *path)
{
    return !path || !strcmp(path, "-");
}

/* Such a name stands for a descriptor. Replacing the file behind it would lose the contents. */
static int descriptor_named(const char *path)
{
    const char *problem = "not a descriptor";
    long long number = 0;
    if (!strcmp(path, "/dev/stdout"))
        return STDOUT_FILENO;
    if (!strcmp(path, "/dev/stderr"))
        return STDERR_FILENO;
    if (!fnmatch("/dev/fd/*", path, FNM_PATHNAME) ||
        !fnmatch("/proc/self/fd/*", path, FNM_PATHNAME))
        number = strtonum(strrchr(path, '/') + 1, 0, INT_MAX, &problem);
    return problem ? -1 : (int)number;
}

/* Writes the path of `name` in the folder that holds `path`. */
static bool name_beside(char result[PATH_MAX], const char *path, const char *name)
{
    const char *slash = *name == '/' ? NULL : strrchr(path, '/');
    size_t folder = slash ? (size_t)(slash + 1 - path) : 0;
    size_t size = strlen(name) + 1;
    if (folder + size > PATH_MAX) {
        errno = ENAMETOOLONG;
        return false;
    }
    memmove(result, path, folder);
    memcpy(result + folder, name, size);
    return true;
}

/* A link stays a link. Unlike realpath, this also follows a link that leads nowhere yet. */
static bool follow_links(struct destination *place)
{
    for (int links = 0; links <= MOST_LINKS; links++) {
        char target[PATH_MAX];
        place->descriptor = descriptor_named(place->path);
        if (place->descriptor >= 0)
            return true;
        ssize_t length = readlink(place->path, target, sizeof target - 1);
        if (length < 0)
            return errno == EINVAL || !place->exists;
        target[length] = '\0';
        if (!name_beside(place->path, place->path, target))
            return false;
    }
    errno = ELOOP;
    return false;
}

static bool is_regular(const struct destination *place)
{
    return place->exists && S_ISREG(place->status.st_mode);
}

/* A device or a pipe must be written to, never replaced. */
static bool is_special(const struct destination *place)
{
    return place->exists && !S_ISREG(place->status.st_mode);
}

static bool locate(struct destination *place, const char *path)
{
    if (!name_beside(place->path, "", path))
        return false;
    place->descriptor = descriptor_named(path);
    place->exists = stat(path, &place->status) == 0;
    if (place->descriptor >= 0 || is_special(place))
        return true;
    if (!place->exists && errno != ENOENT)
        return false;
    return follow_links(place);
}

bool output_is_replaced(const char *path)
{
    struct destination place;
    if (is_standard_output(path) || !locate(&place, path))
        return false;
    return place.descriptor < 0 && is_regular(&place);
}

/* ---- What is refused ---- */

static bool cannot_write(const char *path)
{
    complain(path, "cannot be written: %s", strerror(errno));
    return false;
}

/* Only the magic number is asked, so that a damaged or truncated file is known too. */
static const char *binary_kind(const char *start, size_t size)
{
    if (size && !memcmp(start, ELFMAG, MIN(size, SELFMAG)))
        return "ELF file";
    if (size == SARMAG && (!memcmp(start, ARMAG, SARMAG) || !memcmp(start, "!<thin>\n", SARMAG)))
        return "static archive";
    return NULL;
}

static ssize_t read_start(const char *path, char *start, size_t size)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (descriptor < 0)
        return -1;
    ssize_t got = pread(descriptor, start, size, 0);
    close(descriptor);
    return got;
}

/* A user can easily name the input, or the library that the output will become. */
static bool holds_no_binary(const char *path)
{
    char start[SARMAG];
    ssize_t size = read_start(path, start, sizeof start);
    if (size < 0) {
        complain(path, "is not overwritten, since it may be an ELF file and cannot be read: %s",
                 strerror(errno));
        return false;
    }
    const char *kind = binary_kind(start, (size_t)size);
    if (kind)
        complain(NULL, "the output would overwrite the %s %s; name another file", kind, path);
    return !kind;
}

static bool can_be_opened(const struct destination *place)
{
    char folder[PATH_MAX];
    if (place->descriptor >= 0)
        return true;
    if (place->exists && S_ISDIR(place->status.st_mode)) {
        errno = EISDIR;
        return false;
    }
    if (is_special(place))
        return true;
    if (!name_beside(folder, place->path, "."))
        return false;
    return faccessat(AT_FDCWD, folder, W_OK, AT_EACCESS) == 0;
}

static bool approve(struct destination *place, const char *path)
{
    if (!locate(place, path))
        return cannot_write(path);
    if (is_regular(place) && place->status.st_size && !holds_no_binary(path))
        return false;
    return can_be_opened(place) || cannot_write(path);
}

bool output_is_allowed(const char *path)
{
    struct destination place;
    return is_standard_output(path) || approve(&place, path);
}

/* ---- Writing ---- */

static mode_t new_file_mode(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static bool fill_and_close(int descriptor, mode_t mode, struct buffer *contents)
{
    bool written = fchmod(descriptor, mode) == 0 && write_buffer(descriptor, contents) &&
                   fsync(descriptor) == 0;
    return close(descriptor) == 0 && written;
}

static bool write_and_rename(const struct destination *place, struct buffer *contents)
{
    char temporary[PATH_MAX];
    mode_t mode = place->exists ? place->status.st_mode & 0777 : new_file_mode();
    if (!name_beside(temporary, place->path, ".eltool-XXXXXX"))
        return false;
    int descriptor = mkostemp(temporary, O_CLOEXEC);
    if (descriptor < 0)
        return false;
    if (fill_and_close(descriptor, mode, contents) && rename(temporary, place->path) == 0)
        return true;
    int failure = errno;
    unlink(temporary);
    errno = failure;
    return false;
}

/* An interrupt waits until the temporary file is gone. No other thread is left to take it. */
static bool replace_file(const struct destination *place, struct buffer *contents)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    bool replaced = write_and_rename(place, contents);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return replaced;
}

static bool write_through(const char *path, struct buffer *contents)
{
    int descriptor = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    if (descriptor < 0)
        return false;
    bool written = write_buffer(descriptor, contents);
    return close(descriptor) == 0 && written;
}

static bool write_to(const struct destination *place, struct buffer *contents)
{
    if (place->descriptor == STDOUT_FILENO) {
        write_to_stdout(contents);
        return true;
    }
    if (place->descriptor >= 0)
        return write_buffer(place->descriptor, contents);
    if (is_special(place))
        return write_through(place->path, contents);
    return replace_file(place, contents);
}

bool save_output(const char *path, struct buffer *contents)
{
    struct destination place = {.descriptor = STDOUT_FILENO};
    if (!is_standard_output(path) && !approve(&place, path))
        return false;
    return write_to(&place, contents) || cannot_write(path);
}

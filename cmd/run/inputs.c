/* The files to work on. */
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "run/job.h"

static void add(struct inputs *inputs, const char *path, bool walked, int failure)
{
    inputs->items = room_for_one_more(inputs->items, inputs->count, sizeof *inputs->items);
    inputs->items[inputs->count++] = (struct input){copy_or_exit(path), walked, failure};
}

static unsigned char type_of(const struct dirent *entry, const char *path)
{
    struct stat status;
    return entry->d_type == DT_UNKNOWN && lstat(path, &status) == 0 ? IFTODT(status.st_mode)
                                                                    : entry->d_type;
}

/* Links are not followed, and folders often hold many. */
static int is_wanted(const struct dirent *entry)
{
    return entry->d_type != DT_LNK && strcmp(entry->d_name, ".") != 0 &&
           strcmp(entry->d_name, "..") != 0;
}

static int by_bytes(const struct dirent **left, const struct dirent **right)
{
    return strcmp((*left)->d_name, (*right)->d_name);
}

/* Not fts, which would stat every entry before any thread has work. */
static void walk(struct inputs *inputs, const char *folder)
{
    struct dirent **entries;
    struct buffer path = {0};
    int count = scandir(folder, &entries, is_wanted, by_bytes);
    if (count < 0) {
        add(inputs, folder, true, errno);
        return;
    }
    put(&path, folder);
    put(&path, path.data[path.used - 1] == '/' ? "" : "/");
    size_t start = path.used;
    for (int i = 0; i < count; free(entries[i++])) {
        path.used = start;
        put(&path, entries[i]->d_name);
        unsigned char type = type_of(entries[i], buffer_text(&path));
        inputs->irregular |= type == DT_UNKNOWN;
        if (type == DT_DIR)
            walk(inputs, path.data);
        else if (type == DT_REG || type == DT_UNKNOWN)
            add(inputs, path.data, true, 0);
    }
    free(entries);
    buffer_release(&path);
}

static void add_operand(struct inputs *inputs, struct eltool_target *target, const char *path)
{
    struct eltool_error error;
    struct stat status;
    char *real = eltool_target_path(target, path, &error);
    if (real && settings.note_operand)
        settings.note_operand(real);
    bool exists = real && stat(real, &status) == 0;
    if (exists && S_ISDIR(status.st_mode)) {
        struct stat typed;
        /* The shell's idea of a link in a root may lead out of it. */
        bool same = stat(path, &typed) == 0 && typed.st_dev == status.st_dev &&
                    typed.st_ino == status.st_ino;
        inputs->many = true;
        walk(inputs, same ? path : real);
    } else {
        inputs->irregular |= !exists || !S_ISREG(status.st_mode);
        add(inputs, path, false, 0);
    }
    free(real);
}

static void add_listed(struct inputs *inputs, struct eltool_target *target, const char *list)
{
    FILE *stream = strcmp(list, "-") ? fopen(list, "re") : stdin;
    int end = settings.null_separated ? '\0' : '\n';
    char *line = NULL;
    size_t capacity = 0;
    for (ssize_t length; stream && (length = getdelim(&line, &capacity, end, stream)) > 0;) {
        length -= line[length - 1] == end;
        length -= end && length && line[length - 1] == '\r';
        line[length] = '\0';
        if (strlen(line) != (size_t)length)
            usage_error("%s holds NUL bytes; add -0 if they separate the names", list);
        const char *name = end && !strncmp(line, "\xef\xbb\xbf", 3) ? line + 3 : line;
        if (*name)
            add_operand(inputs, target, name);
    }
    if (!stream || !feof(stream))
        add(inputs, list, false, errno);
    if (stream && stream != stdin)
        fclose(stream);
    free(line);
    inputs->many = true;
}

struct inputs gather_inputs(struct eltool_target *target)
{
    struct inputs inputs = {.many = settings.operands.count > 1};
    if (!settings.operands.count && !settings.files_from)
        usage_error("name a file or a folder");
    for (size_t i = 0; i < settings.operands.count; i++)
        add_operand(&inputs, target, settings.operands.items[i]);
    if (settings.files_from)
        add_listed(&inputs, target, settings.files_from);
    return inputs;
}

void release_inputs(struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->count; i++)
        free((char *)inputs->items[i].path);
    free(inputs->items);
}

/* The files and folders that the user names, on the command line or in a list. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "run/job.h"

static void add(struct operands *operands, const char *path, bool is_folder, int failure)
{
    operands->items = room_for_one_more(operands->items, operands->count, sizeof *operands->items);
    operands->items[operands->count++] = (struct operand){copy_or_exit(path), is_folder, failure};
}

static void add_operand(struct operands *operands, struct eltool_target *target, const char *path)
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
        operands->many = true;
        add(operands, same ? path : real, true, 0);
    } else {
        add(operands, path, false, 0);
    }
    free(real);
}

static void add_listed(struct operands *operands, struct eltool_target *target, const char *list)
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
            add_operand(operands, target, name);
    }
    if (!stream || !feof(stream))
        add(operands, list, false, errno);
    if (stream && stream != stdin)
        fclose(stream);
    free(line);
    operands->many = true;
}

struct operands gather_operands(struct eltool_target *target)
{
    struct operands operands = {.many = settings.operands.count > 1};
    if (!settings.operands.count && !settings.files_from)
        usage_error("name a file or a folder");
    for (size_t i = 0; i < settings.operands.count; i++)
        add_operand(&operands, target, settings.operands.items[i]);
    if (settings.files_from)
        add_listed(&operands, target, settings.files_from);
    return operands;
}

void release_operands(struct operands *operands)
{
    for (size_t i = 0; i < operands->count; i++)
        free((char *)operands->items[i].path);
    free(operands->items);
}

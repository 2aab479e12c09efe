#include "run/operands.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "run/job.h"

#define STANDARD_INPUT "/dev/stdin"

enum {
    BATCH_SIZE = 256
};

static void add_operand(struct operands *operands, const char *path, int failure)
{
    operands->items = room_for_one_more(operands->items, operands->count, sizeof *operands->items);
    operands->items[operands->count++] = (struct input){copy_or_exit(path), .failure = failure};
}

static void add_listed(struct operands *operands, const char *list)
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
            add_operand(operands, name, 0);
    }
    if (!stream || !feof(stream))
        add_operand(operands, list, errno);
    if (stream && stream != stdin)
        fclose(stream);
    free(line);
    operands->many = true;
}

static bool copy_input_to(FILE *copy)
{
    char block[1 << 16];
    for (size_t size; (size = fread(block, 1, sizeof block, stdin));)
        if (fwrite(block, 1, size, copy) != size)
            return false;
    return !ferror(stdin) && fflush(copy) == 0 && dup2(fileno(copy), STDIN_FILENO) >= 0;
}

/* A package is not read in one direction, so a file without a name takes the place of a pipe. */
static const char *standard_input(void)
{
    const char *folder = getenv("TMPDIR");
    char path[PATH_MAX];
    struct stat status;
    if (isatty(STDIN_FILENO) || (settings.files_from && !strcmp(settings.files_from, "-")))
        usage_error(
            "- stands for a package on standard input, as in `docker save app | eltool check -`");
    if (fstat(STDIN_FILENO, &status) != 0 || S_ISREG(status.st_mode))
        return STANDARD_INPUT;
    folder = folder && *folder ? folder : P_tmpdir;
    snprintf(path, sizeof path, "%s/eltool-XXXXXX", folder);
    int descriptor = mkostemp(path, O_CLOEXEC);
    FILE *copy = descriptor >= 0 && unlink(path) == 0 ? fdopen(descriptor, "w") : NULL;
    if (!copy || !copy_input_to(copy)) {
        complain("-",
                 "cannot be copied into a scratch file in %s: %s; name another folder in TMPDIR",
                 folder, strerror(errno));
        exit(EXIT_TROUBLE);
    }
    fclose(copy);
    return STANDARD_INPUT;
}

struct operands gather_operands(struct eltool_target *target)
{
    struct operands operands = {.many = settings.operands.count > 1};
    if (settings.pid)
        add_operand(&operands, eltool_target_program(target), 0);
    else if (!settings.operands.count && !settings.files_from)
        usage_error("name a file or a folder");
    for (size_t i = 0; i < settings.operands.count; i++) {
        const char *path = settings.operands.items[i];
        add_operand(&operands, strcmp(path, "-") ? path : standard_input(), 0);
    }
    if (settings.files_from)
        add_listed(&operands, path_for_option(target, settings.files_from));
    for (size_t i = 0; i < operands.count; i++)
        warn_about_operand(target, operands.items[i].path);
    return operands;
}

void release_operands(struct operands *operands)
{
    for (size_t i = 0; i < operands->count; i++)
        free((char *)operands->items[i].path);
    free(operands->items);
}

struct batch {
    struct operands *operands;
    input_taker *take;
    size_t count;
    size_t entries; /* folders too, so that progress is shown where there are few files */
    struct input items[BATCH_SIZE];
};

static void count_and_hand_on(struct batch *batch)
{
    if (++batch->entries < BATCH_SIZE)
        return;
    batch->take(batch->items, batch->count, false);
    batch->count = batch->entries = 0;
}

static void add_to_batch(struct batch *batch, const char *path, bool walked, int failure)
{
    batch->items[batch->count++] = (struct input){copy_or_exit(path), walked, failure, NULL};
    count_and_hand_on(batch);
}

static void take_path(const struct eltool_path *found, void *data)
{
    struct batch *batch = data;
    if (found->is_folder && !batch->operands->many)
        batch->operands->many = true;
    if (found->is_folder && !found->system_error)
        count_and_hand_on(batch);
    else
        add_to_batch(batch, found->path, found->is_folder || !found->named, found->system_error);
}

/* A path that leads nowhere is handed on too, so that it is reported in its turn. */
static void add_failed(struct batch *batch, const char *path, const struct eltool_error *error)
{
    struct input input = {copy_or_exit(path), .error = allocate_or_exit(1, sizeof *error)};
    *input.error = *error;
    batch->items[batch->count++] = input;
    count_and_hand_on(batch);
}

static void walk_operand(struct eltool_target *target, struct batch *batch,
                         const struct input *operand)
{
    struct eltool_error error;
    if (operand->failure || settings.command->traits & TAKES_FOLDERS_WHOLE)
        add_to_batch(batch, operand->path, false, operand->failure);
    else if (!eltool_target_walk(target, operand->path, take_path, batch, &error))
        add_failed(batch, operand->path, &error);
}

void walk_operands(struct eltool_target *target, struct operands *operands, input_taker *take)
{
    struct batch *batch = allocate_or_exit(1, sizeof *batch);
    batch->operands = operands;
    batch->take = take;
    for (size_t i = 0; i < operands->count; i++)
        walk_operand(target, batch, &operands->items[i]);
    take(batch->items, batch->count, true);
    free(batch);
}

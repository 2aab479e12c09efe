#include "run/operands.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "run/job.h"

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

struct operands gather_operands(struct eltool_target *target)
{
    struct operands operands = {.many = settings.operands.count > 1};
    if (!settings.operands.count && !settings.files_from)
        usage_error("name a file or a folder");
    for (size_t i = 0; i < settings.operands.count; i++)
        add_operand(&operands, settings.operands.items[i], 0);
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

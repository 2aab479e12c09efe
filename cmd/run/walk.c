/* Walking folders, and handing on the files in batches so that work on them can begin at once. */
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "run/job.h"

enum {
    BATCH_SIZE = 256
};

struct batch {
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

static void add(struct batch *batch, const char *path, bool walked, int failure)
{
    batch->items[batch->count++] =
        (struct input){.path = copy_or_exit(path), .walked = walked, .failure = failure};
    count_and_hand_on(batch);
}

/* DT_UNKNOWN, with errno set, if it cannot be told. */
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

/* Not fts, which would stat every entry. */
static void walk(struct batch *batch, const char *folder)
{
    struct dirent **entries;
    struct buffer path = {0};
    int count = scandir(folder, &entries, is_wanted, by_bytes);
    if (count < 0) {
        add(batch, folder, true, errno);
        return;
    }
    count_and_hand_on(batch);
    put(&path, folder);
    put(&path, path.data[path.used - 1] == '/' ? "" : "/");
    size_t start = path.used;
    for (int i = 0; i < count; free(entries[i++])) {
        path.used = start;
        put(&path, entries[i]->d_name);
        unsigned char type = type_of(entries[i], buffer_text(&path));
        if (type == DT_DIR)
            walk(batch, path.data);
        else if (type == DT_REG || type == DT_UNKNOWN)
            add(batch, path.data, true, type == DT_REG ? 0 : errno);
    }
    free(entries);
    buffer_release(&path);
}

void walk_operands(const struct operands *operands, input_taker *take)
{
    struct batch *batch = resize_or_exit(NULL, 1, sizeof *batch);
    batch->take = take;
    batch->count = batch->entries = 0;
    for (size_t i = 0; i < operands->count; i++) {
        const struct operand *operand = &operands->items[i];
        if (operand->is_folder)
            walk(batch, operand->path);
        else
            add(batch, operand->path, false, operand->failure);
    }
    take(batch->items, batch->count, true);
    free(batch);
}

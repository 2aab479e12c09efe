/* Writing the items as a folder or a tar, which appears whole or not at all. */

#include <bsd/stdlib.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "bundle/items.h"
#include "bundle/paths.h"
#include "bundle/stage.h"
#include "bundle/steps.h"
#include "fs/folder.h"
#include "package/tar.h"

enum {
    NANOSECONDS = 1000000000
};

/* The work folder does not count. */
static bool is_empty_folder(struct bundle *bundle, const char *path)
{
    const struct stage *stage = &bundle->stage;
    entry_list entries = {0};
    size_t own_entries = stage->folder && stage->is_in_output ? 1 : 0;
    return !machine_fs->list(machine_fs, path, &bundle->arena, &entries) &&
           entries.count == own_entries;
}

static bool is_vacant(struct bundle *bundle, const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return errno == ENOENT || fail_to_write(bundle);
    bool is_empty = is_tar_name(path) ? S_ISREG(status.st_mode) && !status.st_size
                                      : S_ISDIR(status.st_mode) && is_empty_folder(bundle, path);
    return is_empty || fail(&bundle->failure, ELTOOL_INVALID, bundle->options.output,
                            "exists, and is not an empty %s; remove it, or name another",
                            is_tar_name(path) ? "file" : "folder");
}

/* A link to an empty folder stays, and leads to the bundle. */
static const char *real_output(struct bundle *bundle, const char *typed)
{
    char real[PATH_MAX];
    const char *path = without_last_slashes(&bundle->arena, typed);
    if (!is_tar_name(path) && realpath(path, real))
        return arena_text(&bundle->arena, real);
    const char *folder = folder_of(&bundle->arena, path);
    return realpath(*folder ? folder : ".", real) ? path_in(&bundle->arena, real, base_name(path))
                                                  : NULL;
}

/* Nobody who gives such a name wants a folder. */
static bool names_another_format(const char *typed)
{
    static const char *const globs[] = {"-", "*.zip", "*.tar.*", "*.txz", "*.tbz2", "*.tzst"};
    for (size_t i = 0; i < COUNT_OF(globs); i++)
        if (matches_glob(globs[i], base_name(typed)))
            return !is_tar_name(typed);
    return false;
}

bool claim_output(struct bundle *bundle)
{
    const char *typed = bundle->options.output;
    if (!*typed || names_another_format(typed))
        return fail(&bundle->failure, ELTOOL_INVALID, typed,
                    "a bundle is a folder, or a file that ends in .tar, .tar.gz, .tar.xz, .tar.zst "
                    "or .tar.bz2");
    const char *real = real_output(bundle, typed);
    if (!real && errno == ENOENT)
        return fail(&bundle->failure, ELTOOL_INVALID, typed, "its parent folder does not exist");
    if (!real)
        return fail_to_write(bundle);
    if (!is_vacant(bundle, real))
        return false;
    bundle->options.output = real;
    bundle->stage.is_in_output = !is_tar_name(real) && access(real, F_OK) == 0;
    return !has_failed(bundle);
}

/* Python, for one, compares the times of its sources with those in its compiled files. */
static bool keep_time(const struct item *item, const char *path)
{
    uint64_t modified = item->original.status.modified;
    struct timespec time = {(time_t)(modified / NANOSECONDS), (long)(modified % NANOSECONDS)};
    return !modified || utimensat(AT_FDCWD, path, (struct timespec[]){time, time}, 0) == 0;
}

static bool make_folder(const char *path, mode_t mode)
{
    return mkdir(path, S_IRWXU) == 0 && chmod(path, mode & ALLPERMS) == 0;
}

static bool write_item(struct bundle *bundle, struct item *item, const char *path)
{
    struct item *inode = item->inode;
    if (S_ISDIR(item->mode))
        return make_folder(path, item->mode);
    if (item->link)
        return symlink(item->link, path) == 0;
    if (inode->written_as)
        return link(inode->written_as, path) == 0;
    inode->written_as = path;
    return copy_file(bundle, &inode->contents, path, item->mode & ACCESSPERMS) &&
           keep_time(item, path);
}

static void write_folder(struct bundle *bundle, item_list items, const char *top)
{
    if (!make_folder(top, item_at(bundle, "/")->mode))
        fail_to_write(bundle);
    list_each (item, items) {
        const char *path = path_in(&bundle->arena, top, name_in_output(bundle, *item));
        if (!has_failed(bundle) && !write_item(bundle, *item, path) && !has_failed(bundle))
            fail_to_write(bundle);
    }
}

static bool put_in_tar(struct bundle *bundle, void *tar, struct span piece)
{
    (void)bundle;
    return add_tar_bytes(tar, piece.data, piece.size);
}

static bool write_member(struct bundle *bundle, struct tar *tar, struct item *item, time_t modified)
{
    struct item *inode = item->inode;
    bool has_contents = S_ISREG(item->mode) && !inode->written_as;
    struct tar_member member = {name_in_output(bundle, item),
                                item->mode,
                                item->link,
                                inode->written_as,
                                has_contents ? inode->contents.status.size : 0,
                                modified};
    if (has_contents)
        inode->written_as = member.name;
    return add_tar_member(tar, &member) &&
           (!has_contents || read_pieces(bundle, &inode->contents, put_in_tar, tar));
}

/* See https://reproducible-builds.org/specs/source-date-epoch/. */
static bool read_source_date(struct bundle *bundle, time_t *date)
{
    const char *text = getenv("SOURCE_DATE_EPOCH"), *problem = NULL;
    *date = text && *text ? (time_t)strtonum(text, 0, UINT32_MAX, &problem) : 0;
    return !problem || fail(&bundle->failure, ELTOOL_INVALID, NULL,
                            "SOURCE_DATE_EPOCH is '%s', and must be seconds since 1970", text);
}

static void write_tar(struct bundle *bundle, item_list items, const char *path)
{
    struct tar tar = {bundle->options.output, .error = &bundle->failure};
    time_t date;
    int descriptor =
        read_source_date(bundle, &date) ? create_staged_file(bundle, path, DEFFILEMODE) : -1;
    if (descriptor < 0)
        return;
    bool is_written = start_tar(&tar, descriptor);
    list_each (item, items)
        is_written = is_written && write_member(bundle, &tar, *item, date);
    is_written = is_written && finish_tar(&tar);
    if (is_interrupted(bundle))
        abandon_tar(&tar);
    release_tar(&tar);
    if (close(descriptor) != 0 && is_written)
        fail_to_write(bundle);
}

/* Stops at the first entry that cannot be moved. */
static bool move_top_entries(struct bundle *bundle, item_list items, const char *from,
                             const char *to)
{
    struct arena *arena = &bundle->arena;
    list_each (item, items) {
        const char *name = name_in_output(bundle, *item);
        if (!strchr(name, '/') && rename(path_in(arena, from, name), path_in(arena, to, name)) != 0)
            return false;
    }
    return true;
}

/* A folder that exists is not replaced, for it may be a mount point or a working directory. */
static void fill_output(struct bundle *bundle, item_list items, const char *staged)
{
    if (move_top_entries(bundle, items, staged, bundle->options.output))
        return;
    fail_to_write(bundle);
    move_top_entries(bundle, items, bundle->options.output, staged);
}

void write_output(struct bundle *bundle, item_list items)
{
    const char *output = bundle->options.output, *staged = new_staged_path(bundle);
    if (!staged)
        return;
    if (is_tar_name(output))
        write_tar(bundle, items, staged);
    else
        write_folder(bundle, items, staged);
    if (has_failed(bundle) || is_interrupted(bundle) || !is_vacant(bundle, output))
        return;
    if (bundle->stage.is_in_output)
        fill_output(bundle, items, staged);
    else if (rename(staged, output) != 0)
        fail_to_write(bundle);
}

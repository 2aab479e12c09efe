#include "bundle/items.h"

#include <bsd/string.h>
#include <errno.h>

#include "bundle/paths.h"

/* What the loader's model takes for the top of the tree. */
#define TREE_ROOT "/(bundle)"

static const struct item *find(const struct fs *fs, const char *path)
{
    char key[PATH_MAX + 1] = "/";
    if (!same_text(path, "."))
        strlcat(key, path, sizeof key);
    return map_get(&((const struct tree_of_items *)fs)->by_path, key);
}

static int look_up(const struct fs *fs, const char *path, struct file_status *status)
{
    const struct item *item = find(fs, path);
    if (!item)
        return ENOENT;
    struct file_id id = {{UINT64_MAX, (uintptr_t)item->inode}};
    *status = (struct file_status){id, item->mode, .size = item->inode->contents.status.size};
    return 0;
}

static int read_link(const struct fs *fs, const char *path, char text[PATH_MAX])
{
    const struct item *item = find(fs, path);
    if (!item || !item->link)
        return item ? EINVAL : ENOENT;
    strlcpy(text, item->link, PATH_MAX);
    return 0;
}

static int list(const struct fs *fs, const char *path, struct arena *arena, entry_list *entries)
{
    const struct item *folder = find(fs, path);
    if (!folder || !S_ISDIR(folder->mode))
        return folder ? ENOTDIR : ENOENT;
    for (const struct item *item = folder->first_entry; item; item = item->next_entry)
        list_add(arena, entries,
                 (struct folder_entry){base_name(item->path), .type = item->mode & S_IFMT});
    return 0;
}

static int open_item(const struct fs *fs, const char *path, struct extent *extent)
{
    const struct file *contents = &find(fs, path)->inode->contents;
    return contents->fs->open(contents->fs, contents->fs_path, extent);
}

static bool has_capabilities(const struct fs *fs, const char *path)
{
    (void)fs;
    (void)path;
    return false;
}

static struct item *insert(struct bundle *bundle, struct item *folder, const struct item *wanted)
{
    struct arena *arena = &bundle->arena;
    struct item *item = arena_new(arena, struct item, 1);
    if (!item)
        return NULL;
    *item = (struct item){arena_text(arena, wanted->path),
                          wanted->mode,
                          arena_text(arena, wanted->link),
                          arena_text(arena, wanted->source),
                          arena_text(arena, wanted->reason),
                          .is_supplied = true,
                          .folder = folder,
                          .inode = item};
    if (wanted->original.fs)
        item->original = keep_file(arena, &wanted->original);
    item->contents = item->original;
    if (folder) {
        item->next_entry = folder->first_entry;
        folder->first_entry = item;
    }
    map_add(arena, &bundle->items.by_path, item->path, item);
    list_add(arena, &bundle->items.all, item);
    return item;
}

void start_items(struct bundle *bundle)
{
    bundle->items.fs = (struct fs){look_up, read_link, list, open_item, has_capabilities, NULL};
    bundle->items.root = (struct root){TREE_ROOT, strlen(TREE_ROOT), .fs = &bundle->items.fs};
    insert(bundle, NULL, &(struct item){"/", .mode = S_IFDIR | 0755});
}

static bool is_the_same(const struct item *a, const struct item *b)
{
    return (a->mode & S_IFMT) == (b->mode & S_IFMT) && same_text(a->link, b->link) &&
           same_file(a->original.status.id, b->original.status.id);
}

static const char *in_words(const struct item *item)
{
    if (S_ISDIR(item->mode))
        return "a folder";
    return item->source ? item->source : "what the bundle makes";
}

static struct item *add_item(struct bundle *bundle, const struct item *wanted)
{
    struct item *item = item_at(bundle, wanted->path);
    if (item && !is_the_same(item, wanted)) {
        add_fault(bundle, name_in_output(bundle, item), "rename one of them, or bundle them apart",
                  "would have to be both %s and %s", in_words(item), in_words(wanted));
        return NULL;
    }
    if (!item && !has_failed(bundle)) {
        struct item *folder =
            add_folder_item(bundle, folder_of(&bundle->arena, wanted->path), true);
        item = folder ? insert(bundle, folder, wanted) : NULL;
    }
    for (struct item *above = item; above && !wanted->is_supplied; above = above->folder)
        above->is_supplied = false;
    return item;
}

struct item *add_folder_item(struct bundle *bundle, const char *path, bool is_supplied)
{
    return add_item(bundle, &(struct item){path, S_IFDIR | 0755, .is_supplied = is_supplied});
}

struct item *add_link_item(struct bundle *bundle, const char *path, const char *link,
                           const char *source, struct purpose purpose)
{
    return add_item(bundle, &(struct item){path, S_IFLNK | 0777, link, source, purpose.reason,
                                           .is_supplied = purpose.is_supplied});
}

/* In a relocatable folder each copy is edited for its own place, so there hard links stay apart. */
static void join_hard_links(struct bundle *bundle, struct item *item)
{
    struct map *by_original = &bundle->items.by_original;
    const struct file_id *id = &item->original.status.id;
    if (lies_in(item->path, RELOCATABLE_FOLDER))
        return;
    struct item *first = map_get_bytes(by_original, id, sizeof *id);
    if (!first)
        map_add_bytes(&bundle->arena, by_original, id, sizeof *id, item);
    else if (first->mode == item->mode)
        item->inode = first;
}

struct item *add_file_item(struct bundle *bundle, const char *path, const struct file *original,
                           struct purpose purpose)
{
    mode_t mode = S_IFREG | (original->status.mode & ACCESSPERMS);
    struct item *item =
        add_item(bundle, &(struct item){path, mode, NULL, original->path, purpose.reason,
                                        purpose.is_supplied, .original = *original});
    if (item)
        join_hard_links(bundle, item);
    return item;
}

struct item *add_made_item(struct bundle *bundle, const char *path, const struct file *contents,
                           struct purpose purpose)
{
    struct item *item =
        add_item(bundle, &(struct item){path, S_IFREG | 0644, .reason = purpose.reason,
                                        .is_supplied = purpose.is_supplied});
    if (item)
        item->contents = *contents;
    return item;
}

const struct item *item_reached_by(struct bundle *bundle, const char *path)
{
    const struct root *root = &bundle->items.root;
    struct found found;
    int failure = root_find(root, root_join(root, &bundle->arena, path), &found);
    return failure ? NULL : item_with_id(found.file.status.id);
}

const char *name_in_output(const struct bundle *bundle, const struct item *item)
{
    bool is_in_folder = bundle->options.relocatable && lies_in(item->path, RELOCATABLE_FOLDER);
    const char *rest = item->path + (is_in_folder ? strlen(RELOCATABLE_FOLDER) : 0);
    return rest + (*rest == '/');
}

static int compare_items(const void *left, const void *right)
{
    const struct item *const *a = left, *const *b = right;
    return strcmp((*a)->path, (*b)->path);
}

item_list written_items(struct bundle *bundle)
{
    item_list items = {0};
    list_each (item, bundle->items.all)
        if (!(*item)->is_supplied && *name_in_output(bundle, *item))
            list_add(&bundle->arena, &items, *item);
    list_sort(items, compare_items);
    return items;
}

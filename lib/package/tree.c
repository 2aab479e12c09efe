#include "package/tree.h"

#include <bsd/string.h>
#include <errno.h>

enum {
    MOST_LINKS = 40 /* as in the kernel */
};

struct tree_entry *entry_in(const struct tree *tree, const struct inode *folder, const char *name,
                            size_t length)
{
    char key[sizeof folder + NAME_MAX];
    if (length > NAME_MAX)
        return NULL;
    memcpy(mempcpy(key, &folder, sizeof folder), name, length);
    return map_get_bytes(&tree->entries, key, sizeof folder + length);
}

static int follow_link(struct descent *descent, struct inode **folder, const char *text)
{
    if (!descent->follows_links || ++descent->links > MOST_LINKS)
        return ELOOP;
    if (*text == '/')
        *folder = descent->tree->top.parent;
    return descend(descent, folder, text, strlen(text));
}

static int take_step(struct descent *descent, struct inode **inode, const char *name, size_t length)
{
    descent->steps++;
    if (!S_ISDIR((*inode)->attributes.mode))
        return ENOTDIR;
    if (length <= 2 && !memcmp(name, "..", length)) {
        *inode = length == 2 ? (*inode)->parent : *inode;
        return 0;
    }
    const struct tree_entry *entry = entry_in(descent->tree, *inode, name, length);
    struct inode *next = entry ? entry->inode : NULL;
    if (!next && descent->make_folder)
        next = descent->make_folder(descent, *inode, name, length);
    if (!next)
        return ENOENT;
    if (next->link)
        return follow_link(descent, inode, next->link);
    *inode = next;
    return 0;
}

int descend(struct descent *descent, struct inode **inode, const char *path, size_t length)
{
    int failure = 0;
    for (size_t start = 0; start < length && !failure;) {
        const char *slash = memchr(path + start, '/', length - start);
        size_t end = slash ? (size_t)(slash - path) : length;
        failure = take_step(descent, inode, path + start, end - start);
        start = end + 1;
    }
    return failure;
}

static int find(const struct fs *fs, const char *path, size_t length, struct inode **inode)
{
    const struct tree_fs *self = (const struct tree_fs *)fs;
    *inode = (struct inode *)self->top;
    return descend(&(struct descent){self->tree, .follows_links = true}, inode, path, length);
}

static int look_up(const struct fs *fs, const char *path, struct file_status *status)
{
    struct inode *inode;
    int failure = find(fs, path, strlen(path), &inode);
    const struct attributes *its = &inode->attributes;
    struct file_id id = {{((const struct tree_fs *)fs)->tree->device, (uintptr_t)inode}};
    *status = (struct file_status){id, its->mode, its->owner, its->group, .size = its->size};
    return failure;
}

static int read_link(const struct fs *fs, const char *path, char text[PATH_MAX])
{
    struct inode *folder;
    const char *name = base_name(path);
    int failure = find(fs, path, (size_t)(name - path), &folder);
    if (failure || !S_ISDIR(folder->attributes.mode))
        return failure ? failure : ENOTDIR;
    const struct tree_entry *entry =
        entry_in(((const struct tree_fs *)fs)->tree, folder, name, strlen(name));
    if (!entry || !entry->inode)
        return same_text(name, ".") ? EINVAL : ENOENT;
    if (!entry->inode->link)
        return EINVAL;
    return strlcpy(text, entry->inode->link, PATH_MAX) ? 0 : ENOENT;
}

static int list(const struct fs *fs, const char *path, struct arena *arena, entry_list *entries)
{
    struct inode *folder;
    int failure = find(fs, path, strlen(path), &folder);
    if (failure || !S_ISDIR(folder->attributes.mode))
        return failure ? failure : ENOTDIR;
    for (const struct tree_entry *entry = folder->entries; entry; entry = entry->next) {
        const struct attributes *its = entry->inode ? &entry->inode->attributes : NULL;
        if (its && its->listing != NOT_LISTED)
            list_add(arena, entries,
                     (struct folder_entry){entry->name, .type = its->listing == AS_FOLDER
                                                                    ? S_IFDIR
                                                                    : its->mode & S_IFMT});
    }
    return 0;
}

static int open_member(const struct fs *fs, const char *path, struct extent *extent)
{
    struct inode *inode;
    int failure = find(fs, path, strlen(path), &inode);
    *extent = inode->attributes.kept;
    return failure;
}

static bool has_capabilities(const struct fs *fs, const char *path)
{
    struct inode *inode;
    return !find(fs, path, strlen(path), &inode) && inode->attributes.has_capabilities;
}

void start_tree(struct tree *tree)
{
    /* No real device has the highest bit set, and no number is used for a second tree. */
    static _Atomic uint64_t next_device = UINT64_C(1) << 63;
    tree->device = next_device++;
    tree->top = (struct inode){.attributes.mode = S_IFDIR | 0755, .parent = &tree->top};
    tree->fs = (struct tree_fs){
        {look_up, read_link, list, open_member, has_capabilities, NULL}, tree, &tree->top};
}

struct tree_fs subtree_as_fs(const struct tree *tree, const char *path)
{
    struct inode *top;
    find(&tree->fs.fs, path, strlen(path), &top);
    return (struct tree_fs){tree->fs.fs, tree, top};
}

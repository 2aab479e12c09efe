/* Putting members into a tree, as unpacking would put them on a disk. */
#include "package/tree.h"

#define WHITEOUT ".wh."
#define OPAQUE_WHITEOUT ".wh..wh..opq"

struct unpacking {
    struct reading *reading;
    struct tree *tree;
    const char *member; /* the name that is being added */
};

static bool refuse(struct reading *reading, const char *name, const char *why)
{
    return give_up(reading, ELTOOL_MALFORMED, "cannot be unpacked: its member %.300s %s", name,
                   why);
}

static bool set_entry(struct tree *tree, struct inode *folder, const char *name, size_t length,
                      struct inode *inode)
{
    struct tree_entry *entry = entry_in(tree, folder, name, length);
    if (!entry && (entry = arena_alloc(&tree->arena, 1, sizeof *entry + length + 1))) {
        entry->next = folder->entries;
        entry->folder = folder;
        memcpy(entry->name, name, length);
        folder->entries = entry;
        map_add_bytes(&tree->arena, &tree->entries, &entry->folder,
                      sizeof(const struct inode *) + length, entry);
    }
    if (entry)
        entry->inode = inode;
    return !tree->arena.exhausted;
}

/* The depth is tested here, where all folders are made, since links hide depth from a name. */
static struct inode *add_inode(struct unpacking *unpacking, struct inode *folder, const char *name,
                               size_t length, struct attributes attributes)
{
    if (S_ISDIR(attributes.mode) &&
        !is_within_depth(unpacking->reading, folder->depth, unpacking->member))
        return NULL;
    struct inode *inode = arena_new(&unpacking->tree->arena, struct inode, 1);
    if (!inode || !set_entry(unpacking->tree, folder, name, length, inode)) {
        give_up_for_memory(unpacking->reading);
        return NULL;
    }
    *inode = (struct inode){attributes, .parent = folder, .depth = folder->depth + 1};
    return inode;
}

static struct inode *make_folder(struct descent *descent, struct inode *parent, const char *name,
                                 size_t length)
{
    struct unpacking *unpacking = descent->data;
    if (length > NAME_MAX || !spend(unpacking->reading, MEMBERS, 1))
        return NULL;
    return add_inode(unpacking, parent, name, length, (struct attributes){.mode = S_IFDIR | 0755});
}

/* The folder that a member lies in, or NULL. */
static struct inode *folder_of(struct unpacking *unpacking, struct descent descent,
                               const char *name)
{
    struct inode *folder = &unpacking->tree->top;
    descent.tree = unpacking->tree;
    descent.data = unpacking;
    int failure = descend(&descent, &folder, name, (size_t)(base_name(name) - name));
    bool may_go_on = spend(unpacking->reading, PATH_STEPS, descent.steps);
    return may_go_on && !failure && S_ISDIR(folder->attributes.mode) ? folder : NULL;
}

static struct inode *inode_in(const struct tree *tree, const struct inode *folder, const char *name)
{
    const struct tree_entry *entry = folder ? entry_in(tree, folder, name, strlen(name)) : NULL;
    return entry ? entry->inode : NULL;
}

static const char *why_bad_name(const struct package_member *member)
{
    const char *name = member->name;
    if (strlen(name) >= PATH_MAX || (member->link && strlen(member->link) >= PATH_MAX))
        return "has a name that is too long";
    for (size_t length; *name; name += length + (name[length] == '/')) {
        length = strcspn(name, "/");
        if (length == 2 && starts_with(name, ".."))
            return "has .. in its name";
        if (length > NAME_MAX)
            return "has a name that is too long";
    }
    return NULL;
}

/* In a cpio the contents come with the last of the links. */
static bool add_hard_link(struct unpacking *unpacking, struct inode *folder,
                          const struct package_member *member)
{
    const struct inode *its_folder =
        folder_of(unpacking, (struct descent){.follows_links = true}, member->link);
    struct inode *inode = inode_in(unpacking->tree, its_folder, base_name(member->link));
    const char *name = base_name(member->name);
    if (!inode || S_ISDIR(inode->attributes.mode))
        return refuse(unpacking->reading, member->name, "is a hard link to no earlier file");
    if (member->attributes.size) {
        inode->attributes.size = member->attributes.size;
        inode->attributes.kept = member->attributes.kept;
    }
    return set_entry(unpacking->tree, folder, name, strlen(name), inode) ||
           give_up_for_memory(unpacking->reading);
}

static bool add_member(struct unpacking *unpacking, const struct package_member *member)
{
    struct tree *tree = unpacking->tree;
    const char *name = base_name(member->name), *why = why_bad_name(member);
    if (why)
        return refuse(unpacking->reading, member->name, why);
    unpacking->member = member->name;
    struct descent making = {.follows_links = true, .make_folder = make_folder};
    struct inode *folder = folder_of(unpacking, making, member->name);
    if (!folder)
        return refuse(unpacking->reading, member->name, "lies in something that is no folder");
    if (!*name || same_text(name, "."))
        return true;
    if (member->is_hard_link)
        return add_hard_link(unpacking, folder, member);
    struct inode *inode = inode_in(tree, folder, name);
    if (inode && S_ISDIR(inode->attributes.mode) && S_ISDIR(member->attributes.mode)) {
        inode->attributes = member->attributes;
        return true;
    }
    inode = add_inode(unpacking, folder, name, strlen(name), member->attributes);
    if (inode && S_ISLNK(member->attributes.mode))
        inode->link = arena_text(&tree->arena, member->link ? member->link : "");
    return inode && (!tree->arena.exhausted || give_up_for_memory(unpacking->reading));
}

bool unpack_members(struct reading *reading, struct tree *tree, const struct members *members)
{
    struct unpacking unpacking = {reading, .tree = tree};
    const struct package_member *member;
    tree->borrows_extent |= members->borrows_extent;
    STAILQ_FOREACH (member, &members->all, order)
        if (!add_member(&unpacking, member))
            return false;
    return true;
}

/* Links are not followed: this layer replaces any link on the way with a folder. */
static bool apply_whiteout(struct unpacking *unpacking, const char *path)
{
    struct inode *folder = folder_of(unpacking, (struct descent){.follows_links = false}, path);
    const char *name = base_name(path) + strlen(WHITEOUT);
    if (!*name)
        return refuse(unpacking->reading, path, "is a whiteout of no name");
    if (!folder)
        return !unpacking->reading->has_failed;
    if (!same_text(base_name(path), OPAQUE_WHITEOUT)) {
        struct tree_entry *entry = entry_in(unpacking->tree, folder, name, strlen(name));
        if (entry)
            entry->inode = NULL;
        return true;
    }
    uint64_t steps = 0;
    for (struct tree_entry *entry = folder->entries; entry; entry = entry->next, steps++)
        entry->inode = NULL;
    return spend(unpacking->reading, PATH_STEPS, steps);
}

static bool is_whiteout(const struct package_member *member)
{
    return starts_with(base_name(member->name), WHITEOUT);
}

/* The whiteouts go first, wherever they stand: they never remove what their own layer brings. */
bool apply_layer(struct reading *reading, struct tree *tree, const struct members *layer)
{
    struct unpacking unpacking = {reading, .tree = tree};
    const struct package_member *member;
    STAILQ_FOREACH (member, &layer->all, order)
        if (is_whiteout(member) && !apply_whiteout(&unpacking, member->name))
            return false;
    STAILQ_FOREACH (member, &layer->all, order)
        if (!is_whiteout(member) && !add_member(&unpacking, member))
            return false;
    return true;
}

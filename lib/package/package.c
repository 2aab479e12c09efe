#include "package/package.h"

#include <fnmatch.h>

#include "package/image.h"
#include "package/scratch.h"
#include "package/unpack.h"

bool is_package(const struct file *file)
{
    unsigned char start[CONTAINER_MARK_SIZE];
    char buffer[PATH_MAX];
    struct file mark;
    if (S_ISDIR(file->status.mode))
        return !find_in_layout(file, "oci-layout", buffer, &mark) &&
               !find_in_layout(file, "index.json", buffer, &mark);
    return container_of(file_start(file, start, sizeof start)) != CONTAINER_NONE;
}

static const struct package_member *member_like(const struct members *members, const char *glob)
{
    const struct package_member *member;
    STAILQ_FOREACH(member, &members->all, order)
    if (fnmatch(glob, member->name, FNM_PATHNAME) == 0)
        return member;
    return NULL;
}

/* Much else has a manifest.json, but not with layers beside it. */
static bool is_image(const struct members *members)
{
    if (member_like(members, "oci-layout"))
        return member_like(members, "index.json");
    return member_like(members, "manifest.json") &&
           (member_like(members, "*/layer.tar") || member_like(members, "blobs/sha256/*") ||
            member_like(members,
                        "????????????????????????????????????????????????????????????????.tar*"));
}

static enum eltool_package_kind kind_of(const struct members *members, const char *path)
{
    if (members->container == CONTAINER_DEB)
        return ELTOOL_PACKAGE_DEB;
    if (members->container == CONTAINER_RPM)
        return ELTOOL_PACKAGE_RPM;
    if (members->container == CONTAINER_ZIP &&
        (member_like(members, "*.dist-info/WHEEL") || matches_glob("*.whl", path)))
        return ELTOOL_PACKAGE_WHEEL;
    if (members->container == CONTAINER_ZIP)
        return member_like(members, "metadata.json") && member_like(members, "pkg-*.tar.zst")
                   ? ELTOOL_PACKAGE_CONDA
                   : ELTOOL_PACKAGE_ARCHIVE;
    if (is_image(members))
        return ELTOOL_PACKAGE_IMAGE;
    if (member_like(members, ".PKGINFO"))
        return ELTOOL_PACKAGE_APK;
    return member_like(members, "info/index.json") ? ELTOOL_PACKAGE_CONDA : ELTOOL_PACKAGE_ARCHIVE;
}

/* Without a tree it is only read, which shows whether it is whole. */
static bool unpack_inner(struct reading *reading, const struct members *outer, const char *glob,
                         struct tree *tree)
{
    const struct package_member *archive = member_like(outer, glob);
    struct members inner = {0};
    if (!archive)
        return give_up(reading, ELTOOL_MALFORMED, "is cut short or damaged: it has no %s", glob);
    expect_bytes(reading, archive->attributes.size);
    bool done = read_members(reading, archive->attributes.kept, IN_PACKAGE, &inner) &&
                (!tree || unpack_members(reading, tree, &inner));
    arena_release(&inner.arena);
    return done;
}

static bool unpack_image(struct reading *reading, const struct members *members,
                         struct package *package)
{
    struct tree layout = {0};
    start_tree(&layout);
    struct file top = {reading->path, &layout.fs.fs, .fs_path = "."};
    bool done = unpack_members(reading, &layout, members) &&
                read_image(reading, &top, package->tree, &package->image);
    arena_release(&layout.arena);
    return done;
}

/* pip knows no links, and writes the text of each into a regular file. */
static bool flatten_links(struct reading *reading, struct members *members)
{
    struct package_member *member;
    STAILQ_FOREACH(member, &members->all, order)
    {
        struct attributes *attributes = &member->attributes;
        if (!member->link)
            continue;
        attributes->mode = S_IFREG | (attributes->mode & ACCESSPERMS);
        attributes->size = strlen(member->link);
        attributes->kept = reserve_scratch(reading->scratch, attributes->size, false);
        if (!write_scratch(reading, attributes->kept.offset, member->link, attributes->size))
            return false;
    }
    return true;
}

/* An installer moves what is in NAME.data/platlib/ and purelib/ to the top. A link stays for it. */
static bool spread_libraries(struct reading *reading, struct members *members)
{
    struct package_member *member, *link = NULL;
    STAILQ_FOREACH(member, &members->all, order)
    {
        const char *name = member->name, *inside = strchr(name, '/');
        if (fnmatch("*.data/p[lu][ar][te]lib", name, FNM_PATHNAME | FNM_LEADING_DIR) != 0)
            continue;
        size_t length = (size_t)(inside - name) + strlen("/platlib");
        member->name = name + length + (name[length] == '/');
        if (link && !strncmp(link->name, name, length))
            continue;
        if (!(link = arena_new(&members->arena, struct package_member, 1)))
            break;
        *link = (struct package_member){.name = arena_copy(&members->arena, name, length),
                                        .link = "..",
                                        .attributes = {.mode = S_IFLNK | ACCESSPERMS}};
        STAILQ_INSERT_HEAD(&members->all, link, order);
    }
    return !members->arena.exhausted || give_up_for_memory(reading);
}

/* The signature, description and scripts of an apk come first, and are not installed. */
static void drop_control_files(struct members *members)
{
    const struct package_member *first;
    while ((first = STAILQ_FIRST(&members->all)) && *first->name == '.' &&
           !strchr(first->name, '/'))
        STAILQ_REMOVE_HEAD(&members->all, order);
}

static bool unpack(struct reading *reading, struct members *members, struct package *package)
{
    struct tree *tree = package->tree;
    package->kind = kind_of(members, reading->path);
    if (package->kind == ELTOOL_PACKAGE_IMAGE)
        return unpack_image(reading, members, package);
    if (package->kind == ELTOOL_PACKAGE_DEB)
        return unpack_inner(reading, members, "control.tar*", NULL) &&
               unpack_inner(reading, members, "data.tar*", tree);
    if (package->kind == ELTOOL_PACKAGE_CONDA && members->container == CONTAINER_ZIP)
        return unpack_inner(reading, members, "pkg-*.tar.zst", tree);
    if (package->kind == ELTOOL_PACKAGE_WHEEL &&
        !(flatten_links(reading, members) && spread_libraries(reading, members)))
        return false;
    if (package->kind == ELTOOL_PACKAGE_APK)
        drop_control_files(members);
    return unpack_members(reading, tree, members);
}

static bool read_file(struct reading *reading, const struct file *file, struct package *package)
{
    struct eltool_error error;
    struct members members = {0};
    struct extent extent;
    if (!file_open(file, &extent, &error))
        return give_up(reading, error.status, "%s", error.message);
    expect_bytes(reading, extent.size);
    if (extent.size < file->status.size)
        give_up(reading, ELTOOL_UNSUPPORTED,
                "lies in another package, and is not kept of that; unpack it");
    else if (read_members(reading, extent, OUTERMOST, &members))
        unpack(reading, &members, package);
    bool has_inner_archives =
        package->kind == ELTOOL_PACKAGE_IMAGE || package->kind == ELTOOL_PACKAGE_DEB;
    if (members.borrows_extent && !has_inner_archives)
        package->file = extent;
    else
        file_close(extent);
    arena_release(&members.arena);
    if (!reading->has_failed && !file_is_intact(file, &error))
        give_up(reading, error.status, "%s", error.message);
    return !reading->has_failed;
}

static struct package *new_package(void)
{
    struct package *package = arena_bootstrap(sizeof *package);
    if (!package)
        return NULL;
    package->tree = arena_new(&package->arena, struct tree, 1);
    if (!package->tree) {
        arena_release(&package->arena);
        return NULL;
    }
    start_tree(package->tree);
    package->fs = &package->tree->fs.fs;
    package->file.is_borrowed = true;
    return package;
}

struct package *read_package(struct reading *reading, const struct file *file)
{
    struct package *package = new_package();
    if (!package) {
        give_up_for_memory(reading);
        return NULL;
    }
    if (S_ISDIR(file->status.mode)) {
        package->kind = ELTOOL_PACKAGE_IMAGE;
        read_image(reading, file, package->tree, &package->image);
    } else {
        read_file(reading, file, package);
    }
    if (!reading->has_failed)
        return package;
    free_package(package);
    return NULL;
}

void free_package(struct package *package)
{
    file_close(package->file);
    arena_release(&package->tree->arena);
    arena_release(&package->arena);
}

const struct fs *part_of_package(const struct package *package, struct arena *arena,
                                 const char *folder)
{
    struct tree_fs *part = arena_new(arena, struct tree_fs, 1);
    if (!part)
        return NULL;
    *part = subtree_as_fs(package->tree, folder);
    return &part->fs;
}

bool package_holds(const struct package *package, struct file_id id)
{
    return tree_holds(package->tree, id);
}

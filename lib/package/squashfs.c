/* The members of a SquashFS, through libsquashfs. */
#include <lzo/lzo1x.h>
#include <sqfs/compressor.h>
#include <sqfs/data_reader.h>
#include <sqfs/dir.h>
#include <sqfs/dir_reader.h>
#include <sqfs/error.h>
#include <sqfs/id_table.h>
#include <sqfs/inode.h>
#include <sqfs/io.h>
#include <sqfs/super.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/lazy.h"
#include "package/members.h"
#include "package/source.h"

/* clang-format off */
#define EACH_FUNCTION(F) \
    F(super_read) F(compressor_config_init) F(compressor_create) F(id_table_create) \
    F(id_table_read) F(id_table_index_to_id) F(dir_reader_create) F(dir_reader_open_dir) \
    F(dir_reader_read) F(dir_reader_get_inode) F(dir_reader_get_root_inode) F(data_reader_create) \
    F(data_reader_load_fragment_table) F(data_reader_get_block) F(data_reader_get_fragment) \
    F(inode_get_file_size) F(inode_get_frag_location)
/* clang-format on */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is declared */
#define DECLARE(name) __typeof__(sqfs_##name) *name;
#define QUOTE(name) "sqfs_" #name,

/* Many snaps have LZO, which libsquashfs leaves to its caller for the sake of its licence. */
struct lzo {
    sqfs_compressor_t compressor; /* first, so that each converts to the other */
    __typeof__(lzo1x_decompress_safe) *decompress;
};

struct squashfs {
    sqfs_file_t file; /* first, likewise */
    struct reading *reading;
    struct extent extent;
    struct members *members;
    struct {
        EACH_FUNCTION(DECLARE)
    } lib;
    struct lzo lzo;
    sqfs_super_t super;
    sqfs_compressor_t *compressor;
    sqfs_id_table_t *ids;
    sqfs_dir_reader_t *folders;
    sqfs_data_reader_t *data;
    struct contents contents;
    /* Of the file whose contents are being read. */
    const sqfs_inode_generic_t *inode;
    uint64_t left;
    size_t next_block, block_size, taken;
    sqfs_u8 *block;
};

static bool succeeded(const struct squashfs *squashfs, int result)
{
    if (result == SQFS_ERROR_ALLOC)
        return give_up_for_memory(squashfs->reading);
    if (result == SQFS_ERROR_UNSUPPORTED || result == SFQS_ERROR_SUPER_VERSION)
        return give_up(
            squashfs->reading, ELTOOL_UNSUPPORTED,
            "is a SquashFS of a version or compression that libsquashfs lacks; unpack it");
    return result >= 0 || give_up_for_damage(squashfs->reading, "its SquashFS is not valid");
}

/* ---- Opening ---- */

static int read_at(sqfs_file_t *file, sqfs_u64 position, void *bytes, size_t size)
{
    const struct squashfs *squashfs = (struct squashfs *)file;
    ssize_t got = read_extent(squashfs->reading, squashfs->extent, bytes, size, position);
    count_bytes(squashfs->reading, size);
    return got == (ssize_t)size ? 0 : SQFS_ERROR_OUT_OF_BOUNDS;
}

static sqfs_u64 size_of(const sqfs_file_t *file)
{
    return ((const struct squashfs *)file)->extent.size;
}

static sqfs_s32 undo_lzo(sqfs_compressor_t *compressor, const sqfs_u8 *in, sqfs_u32 size,
                         sqfs_u8 *out, sqfs_u32 room)
{
    lzo_uint got = room;
    int result = ((struct lzo *)compressor)->decompress(in, size, out, &got, NULL);
    return result == LZO_E_OK ? (sqfs_s32)got : SQFS_ERROR_COMPRESSOR;
}

static bool open_library(const struct squashfs *squashfs, const char *soname,
                         const char *const *names, void *functions)
{
    struct eltool_error error;
    return open_lazily(soname, names, functions, &error) ||
           give_up(squashfs->reading, error.status, "%s", error.message);
}

static bool open_compressor(struct squashfs *squashfs)
{
    static const char *const of_lzo[] = {"lzo1x_decompress_safe", NULL};
    const sqfs_super_t *super = &squashfs->super;
    sqfs_compressor_config_t configuration;
    if (super->compression_id == SQFS_COMP_LZO) {
        squashfs->lzo.compressor.do_block = undo_lzo;
        squashfs->compressor = &squashfs->lzo.compressor;
        return open_library(squashfs, LZO_SONAME, of_lzo, (void *)&squashfs->lzo.decompress);
    }
    return succeeded(squashfs, squashfs->lib.compressor_config_init(
                                   &configuration, super->compression_id, super->block_size,
                                   SQFS_COMP_FLAG_UNCOMPRESS)) &&
           succeeded(squashfs,
                     squashfs->lib.compressor_create(&configuration, &squashfs->compressor));
}

static bool read_superblock(struct squashfs *squashfs)
{
    static const char *const names[] = {EACH_FUNCTION(QUOTE) NULL};
    const sqfs_super_t *super = &squashfs->super;
    if (squashfs->extent.size > sizeof *super &&
        container_of_extent(squashfs->extent) != CONTAINER_SQUASHFS)
        return give_up(squashfs->reading, ELTOOL_UNSUPPORTED,
                       "is an AppImage without a SquashFS, which eltool does not read; unpack it "
                       "with its option --appimage-extract");
    if (!open_library(squashfs, SQUASHFS_SONAME, names, &squashfs->lib) ||
        !succeeded(squashfs, squashfs->lib.super_read(&squashfs->super, &squashfs->file)))
        return false;
    if (super->bytes_used > squashfs->extent.size)
        return give_up_for_damage(squashfs->reading, "it ends early");
    /* The library allocates what this number asks for, and no fragment is without a file. */
    return super->fragment_entry_count <= MIN(super->bytes_used, super->inode_count) ||
           succeeded(squashfs, SQFS_ERROR_CORRUPTED);
}

static bool open_tables(struct squashfs *squashfs)
{
    const sqfs_super_t *super = &squashfs->super;
    sqfs_file_t *file = &squashfs->file;
    squashfs->ids = squashfs->lib.id_table_create(0);
    squashfs->folders = squashfs->lib.dir_reader_create(super, squashfs->compressor, file, 0);
    squashfs->data =
        squashfs->lib.data_reader_create(file, super->block_size, squashfs->compressor, 0);
    if (!squashfs->ids || !squashfs->folders || !squashfs->data || !squashfs->contents.buffer)
        return give_up_for_memory(squashfs->reading);
    return succeeded(squashfs, squashfs->lib.id_table_read(squashfs->ids, file, super,
                                                           squashfs->compressor)) &&
           succeeded(squashfs,
                     squashfs->lib.data_reader_load_fragment_table(squashfs->data, super));
}

/* ---- The contents of a file: its blocks, and then perhaps a part of a shared fragment ---- */

static bool read_next_block(struct squashfs *squashfs)
{
    size_t index = squashfs->next_block++, count = sqfs_inode_get_file_block_count(squashfs->inode);
    free(squashfs->block);
    squashfs->block = NULL;
    squashfs->block_size = squashfs->taken = 0;
    /* The library's own test of this place can overflow. */
    sqfs_u32 fragment, offset = 0;
    squashfs->lib.inode_get_frag_location(squashfs->inode, &fragment, &offset);
    if (index >= count && !fits(offset, squashfs->left, squashfs->super.block_size))
        return succeeded(squashfs, SQFS_ERROR_CORRUPTED);
    int result =
        index < count
            ? squashfs->lib.data_reader_get_block(squashfs->data, squashfs->inode, index,
                                                  &squashfs->block_size, &squashfs->block)
            : squashfs->lib.data_reader_get_fragment(squashfs->data, squashfs->inode,
                                                     &squashfs->block_size, &squashfs->block);
    bool is_whole = squashfs->block_size == MIN(squashfs->left, squashfs->super.block_size);
    return succeeded(squashfs, result) && succeeded(squashfs, is_whole ? 0 : SQFS_ERROR_CORRUPTED);
}

static ssize_t read_file(void *data, unsigned char *bytes, size_t size)
{
    struct squashfs *squashfs = data;
    size_t done = 0;
    while (done < size && squashfs->left) {
        if (squashfs->taken == squashfs->block_size && !read_next_block(squashfs))
            return -1;
        size_t count = MIN(size - done, squashfs->block_size - squashfs->taken);
        memcpy(bytes + done, squashfs->block + squashfs->taken, count);
        squashfs->taken += count;
        squashfs->left -= count;
        done += count;
    }
    return (ssize_t)done;
}

/* ---- Folders ---- */

struct child {
    const char *path;
    sqfs_inode_generic_t *inode;
};
typedef LIST(struct child) child_list;

static bool add_child(struct squashfs *squashfs, struct child child, struct arena *arena)
{
    const sqfs_inode_generic_t *inode = child.inode;
    struct package_member member = {.name = child.path, .attributes.mode = inode->base.mode};
    struct attributes *attributes = &member.attributes;
    if (S_ISLNK(attributes->mode))
        member.link = arena_copy(arena, (const char *)inode->extra, inode->payload_bytes_used);
    if (S_ISREG(attributes->mode))
        squashfs->lib.inode_get_file_size(inode, &attributes->size);
    if (!succeeded(squashfs, squashfs->lib.id_table_index_to_id(squashfs->ids, inode->base.uid_idx,
                                                                &attributes->owner)) ||
        !succeeded(squashfs, squashfs->lib.id_table_index_to_id(squashfs->ids, inode->base.gid_idx,
                                                                &attributes->group)))
        return false;
    struct package_member *added = add_to_members(squashfs->reading, squashfs->members, member);
    squashfs->inode = inode;
    squashfs->left = attributes->size;
    squashfs->next_block = squashfs->block_size = squashfs->taken = 0;
    return added && keep_contents(&squashfs->contents, added, (struct extent){0});
}

/* The library reads one folder at a time, so those within a folder have to wait. */
static void read_folder(struct squashfs *squashfs, struct child folder, unsigned depth)
{
    struct arena arena = {0};
    child_list waiting = {0};
    sqfs_dir_entry_t *entry;
    int result = squashfs->lib.dir_reader_open_dir(squashfs->folders, folder.inode, 0);
    while (!result && !squashfs->reading->has_failed &&
           !(result = squashfs->lib.dir_reader_read(squashfs->folders, &entry))) {
        struct child child = {.path =
                                  arena_join(&arena, folder.path, "/", (const char *)entry->name)};
        size_t count = waiting.count;
        free(entry);
        result = squashfs->lib.dir_reader_get_inode(squashfs->folders, &child.inode);
        if (!result && add_child(squashfs, child, &arena) && S_ISDIR(child.inode->base.mode))
            list_add(&arena, &waiting, child);
        if (!result && waiting.count == count)
            free(child.inode);
    }
    succeeded(squashfs, arena.exhausted ? SQFS_ERROR_ALLOC : result);
    list_each (child, waiting) {
        if (!squashfs->reading->has_failed &&
            is_within_depth(squashfs->reading, depth, child->path))
            read_folder(squashfs, *child, depth + 1);
        free(child->inode);
    }
    arena_release(&arena);
}

void read_squashfs(struct reading *reading, struct extent extent, struct members *members)
{
    struct squashfs squashfs = {
        {.read_at = read_at, .get_size = size_of}, reading, extent, .members = members};
    sqfs_inode_generic_t *top;
    squashfs.contents =
        (struct contents){reading, read_file, &squashfs, .buffer = malloc(BLOCK_SIZE)};
    if (read_superblock(&squashfs) && open_compressor(&squashfs) && open_tables(&squashfs) &&
        succeeded(&squashfs, squashfs.lib.dir_reader_get_root_inode(squashfs.folders, &top))) {
        read_folder(&squashfs, (struct child){"", top}, 0);
        free(top);
    }
    free(squashfs.block);
    free(squashfs.contents.buffer);
    sqfs_destroy(squashfs.data);
    sqfs_destroy(squashfs.folders);
    sqfs_destroy(squashfs.ids);
    if (squashfs.compressor != &squashfs.lzo.compressor)
        sqfs_destroy(squashfs.compressor);
}

/*
 * One file, read as the loader reads it: through the program headers and PT_DYNAMIC.
 *
 * Opening takes a few small reads and gives all that a library search needs. The file is mapped
 * only when a larger table is first asked for. Records of either class and byte order are held in
 * their 64-bit form, in this machine's order.
 */
#ifndef ELF_OBJECT_H
#define ELF_OBJECT_H

#include <gelf.h>

#include "arch/machine.h"
#include "base/map.h"
#include "fs/file.h"

#ifndef GNU_PROPERTY_AARCH64_FEATURE_1_AND /* which older <elf.h> lack */
#define GNU_PROPERTY_AARCH64_FEATURE_1_AND 0xc0000000
#define GNU_PROPERTY_AARCH64_FEATURE_1_BTI 1U
#endif

enum {
    TAG_SLOTS = 64,
    LARGEST_PAGE = 65536 /* of the kernels for AArch64 and PowerPC64 */
};

struct dynamic {
    bool present;
    LIST(Elf64_Dyn) entries;
    uint8_t search_from[TAG_SLOTS];  /* by a tag's low bits: 1 + its last entry, up to 255 */
    LIST(struct eltool_entry) needs; /* DT_NEEDED, DT_FILTER and DT_AUXILIARY, in order */
    const char *soname, *rpath, *runpath;
    uint64_t flags, flags_1;
    uint64_t strings_offset, strings_size;
    struct kept_error damage;
};

enum {
    VERSION_HIDDEN = 0x8000,
    VERSION_INDEX = 0x7fff
};

struct version {
    const char *name;
    const char *library; /* that the version is needed from; NULL for a definition */
    uint32_t hash;
    uint16_t index, flags;
};

static inline bool same_version(const struct version *a, const struct version *b)
{
    return a == b || (a->hash == b->hash && !strcmp(a->name, b->name));
}

struct versions {
    LIST(struct version) needed, defined;
    const struct version **sorted; /* the defined versions, by hash and name */
    struct kept_error damage;
};

struct notes {
    uint32_t x86_isa_needed;    /* bit N stands for level N + 1 */
    uint32_t features;          /* IBT and SHSTK, or BTI and PAC */
    const char *system;         /* other than Linux, that the file is for; or NULL */
    bool go, has_abi_tag;       /* which glibc gives to each program */
    bool needs_indirect_access; /* to its protected symbols */
    text_list dlopen;           /* JSON */
};

struct section {
    Elf64_Shdr header;
    const char *name;
};

struct object {
    struct arena arena;

    /* From opening, and never changed. */
    const char *path;
    uint64_t size;
    struct file file; /* without a file system for a member of an archive */
    enum eltool_kind kind;

    Elf64_Ehdr header;
    unsigned word; /* 4 or 8 */
    bool swapped;
    const struct machine *machine;
    LIST(Elf64_Phdr) segments;
    const Elf64_Phdr *tls; /* the segment, which every process asks for */
    const char *interpreter;
    struct dynamic dynamic;
    struct versions versions;
    struct notes notes;

    /* Filled in on demand. */
    struct span image;
    bool is_mapped;   /* by itself, so that the image changes with the file */
    bool short_lived; /* so a small file is read in place of being mapped */
    Elf *elf;
    bool sections_read;
    LIST(struct section) sections;
    struct span section_names;
    struct symbols *symbols;
    struct hash_table *hash;
    uint32_t gnu_symbol_count; /* where the chains of DT_GNU_HASH end */
    struct functions *functions;
    struct map numbers;
};

#define malformed_at(error, object, offset, ...) \
    fail_at(error, ELTOOL_MALFORMED, (object)->path, offset, __VA_ARGS__)
#define malformed(error, object, ...) malformed_at(error, object, ELTOOL_NO_OFFSET, __VA_ARGS__)

/* The bytes by which a loader judges a file, whether or not it can be read further. */
struct head {
    unsigned char bytes[sizeof(Elf64_Ehdr)];
    size_t size;
};

/* object.c. If the file is no object, `advice` may say what to do about it. */
struct object *object_read(const struct file *file, struct head *head, struct advice *advice,
                           struct eltool_error *error);
/* The same, with the advice in the error. */
struct object *object_open(const struct file *file, struct eltool_error *error);
struct object *object_borrow(const char *name, struct span image, struct eltool_error *error);
void object_close(struct object *object);
/* What the file is instead of a program or a shared library, to follow its name; or NULL. */
const char *object_other_kind(const struct object *object);
/* Fails, saying what the file is instead, unless it is a program or a shared library. */
bool object_is_loadable(const struct object *object, struct eltool_error *error);

/* For a value that has no name. The text lasts as long as the object. */
__attribute__((cold, noinline)) const char *object_number_text(const struct object *object,
                                                               uint32_t number);

static inline uint64_t object_word(const struct object *object, const unsigned char *bytes)
{
    return load_sized(bytes, object->word, object->swapped);
}

/* headers.c. Maps the file and gives libelf's view of it. */
Elf *object_elf(struct object *object, struct eltool_error *error);
/* Asked when libelf has failed: its error numbers are private, and the file may be sound. */
bool libelf_had_memory(struct object *object, struct eltool_error *error);

/* segments.c */
bool object_map(struct object *object, struct eltool_error *error);
/* Fails if the bytes read from the object's image may be of two builds. */
bool object_is_intact(const struct object *object, struct eltool_error *error);

/* Of several segments with one type the loader keeps the last. */
const Elf64_Phdr *object_segment(const struct object *object, uint32_t type);
const Elf64_Phdr *segment_holding(const struct object *object, uint64_t address);
/* Where an address lies in the file, and how much follows it there as it does in memory. */
bool object_locate(const struct object *object, uint64_t address, uint64_t *offset, uint64_t *left);
/* The bytes at an address of a mapped file; empty if the address is in no segment. */
struct span object_bytes_at(const struct object *object, uint64_t address);
/* The signed integer that is at an address before relocation. */
int64_t object_stored_value(const struct object *object, uint64_t address, unsigned size);
/* The largest size of pages with which all segments can be mapped. */
uint64_t largest_page_for(const struct object *object);
bool object_wants_executable_stack(const struct object *object);

/* dynamic.c */
const Elf64_Dyn *dynamic_entry(const struct object *object, int64_t tag);
uint64_t dynamic_value(const struct object *object, int64_t tag);
bool object_needs_prefix(const struct object *object, const char *prefix);
bool object_is_symbolic(const struct object *object);
bool object_binds_now(const struct object *object);
bool object_has_text_relocations(const struct object *object);

/* versions.c */
bool object_defines_version(const struct object *object, const struct version *needed);
/* The 2.17 of GLIBC_2.17, or NULL if the name ends in no number. */
const char *version_number(const char *name);
/* The highest numbered version that the object defines in the family of `like`. */
const char *newest_version(const struct object *object, const char *like);
bool same_version_family(const char *a, const char *b);

/* sections.c. A file whose section headers are absent or broken has no sections. */
bool object_read_sections(struct object *object, struct eltool_error *error);
/* For a question that only sections answer: broken headers are then an error. */
bool object_read_all_sections(struct object *object, struct eltool_error *error);
const struct section *section_of_type(const struct object *object, uint32_t type);
const struct section *section_at(const struct object *object, uint64_t address);
/* Empty unless the sections have been read, and the file holds one of that name. */
struct span bytes_of_section(const struct object *object, const char *name);
bool section_bytes(const struct object *object, const struct section *section, struct span *bytes,
                   struct eltool_error *error);

/* archive.c. Calls `use` for each ELF member, or for the object itself if it is no archive. */
typedef bool member_user(struct object *member, const char *name, void *data,
                         struct eltool_error *error);
bool object_each_member(struct object *object, member_user *use, void *data,
                        struct eltool_error *error);

/* foreign.c. Says what a file that is not ELF seems to be. */
void explain_foreign_file(const char *path, struct span start, struct advice *advice,
                          struct eltool_error *error);

/* unwind.c. PT_GNU_EH_FRAME lists the start of every function, even in a stripped file. */
struct unwind_index {
    uint64_t address;
    struct span bytes;
    size_t count;
};

struct unwind_index object_unwind_index(const struct object *object);
uint64_t unwind_start(const struct object *object, const struct unwind_index *index, size_t entry);
/* The address of .eh_frame, or 0 unless its records have an end mark. */
uint64_t object_unwind_records(const struct object *object);

#endif

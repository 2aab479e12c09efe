/* What differs between machines, as data. */
#ifndef ARCH_MACHINE_H
#define ARCH_MACHINE_H

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* S is the symbol's address, A the addend, B the load bias and P the place. */
enum formula {
    FORMULA_LINK_TIME, /* known by name only: the loader refuses it or the plan cannot show it */
    FORMULA_NONE,
    FORMULA_RELATIVE,       /* B + A */
    FORMULA_SYMBOL,         /* S + A */
    FORMULA_SLOT,           /* S */
    FORMULA_PC_RELATIVE,    /* S + A - P */
    FORMULA_SIZE,           /* the symbol's size + A */
    FORMULA_COPY,           /* the bytes at S */
    FORMULA_IRELATIVE,      /* what the function at B + A returns */
    FORMULA_TLS_MODULE,     /* the module number */
    FORMULA_TLS_OFFSET,     /* the offset in the module's block + A */
    FORMULA_TLS_SLOT,       /* the same without A */
    FORMULA_TLS_STATIC,     /* the offset from the thread pointer + A */
    FORMULA_TLS_NEGATED,    /* A - the offset from the thread pointer */
    FORMULA_TLS_DESCRIPTOR, /* a function and its argument */
};

enum lookup_class {
    LOOKUP_DATA,
    LOOKUP_PLT,  /* passes over the PLT entries that a program exports as addresses */
    LOOKUP_COPY, /* passes over the program */
};

enum {
    MACHINE_LOONGARCH = 258, /* which older <elf.h> lack */
    WIDTH_WORD = 0,
    SMALLEST_PAGE = 4096
};

/* The name is held in place: as pointers, the tables would be relocated at every start. */
struct reloc_type {
    char name[45];
    unsigned char formula, width, lookup_class;
};

/* The processor as the loader sees it. */
struct cpu_level {
    const char *name;
    const char *platform;     /* $PLATFORM */
    const char *legacy_names; /* capabilities that name subfolders before glibc 2.37 */
};

struct machine {
    const char *name;
    const char *wheel_name, *image_name; /* in a platform tag, and in an image; may be NULL */
    uint16_t number;
    unsigned char bits;
    unsigned char byte_order; /* ELFDATANONE for either */
    uint32_t abi_mask, abi;   /* the bits of e_flags that must agree within a process */
    bool abi_optional;        /* a file may leave those bits clear */

    const struct reloc_type *types;
    size_t type_count;
    uint32_t relative_type;
    bool irelative_last; /* glibc applies IRELATIVE after the rest of their table */
    const char *no_plan; /* why the writes cannot be predicted */
    const char *no_binding;

    const char *glibc_interpreter;
    const char *musl_name;
    uint32_t cache_flags[2];        /* the entries of ld.so.cache that are for this machine */
    const struct cpu_level *levels; /* from the baseline up, ending with an unnamed level */
    uint32_t page_size;
    bool stack_executable_by_default;       /* for a file without PT_GNU_STACK */
    bool glibc_skips_init, musl_skips_init; /* DT_INIT and DT_FINI are not called */

    bool tls_above_pointer;
    uint32_t tls_gap;          /* between the thread pointer and the first block above it */
    uint32_t tls_pointer_bias; /* how far the thread pointer is moved into the blocks */
    uint32_t tls_block_bias;   /* the same for the pointer to one module's block */
    uint32_t tls_alignment;
};

/* NULL for a machine without a table. */
const struct machine *machine_of(const Elf64_Ehdr *header);
/* Could a process of this machine hold a file with that header, of the same class? */
bool machine_accepts(const struct machine *machine, uint16_t number, uint32_t flags);
/* The level of that name on any machine, for telling a misspelling from another machine's. */
bool is_cpu_level(const char *name);

static inline const struct reloc_type *machine_reloc(const struct machine *machine, uint32_t type)
{
    static const struct reloc_type unknown;
    return machine && type < machine->type_count ? &machine->types[type] : &unknown;
}

/* Whether this program was built for the machine. */
bool is_native_machine(const struct machine *machine);
/* The best level that this processor runs, and its platform if that is not the level's own. */
const struct cpu_level *native_cpu(const struct machine *machine, const char **platform);
/* Whether some machine has this name in platform tags. */
bool is_wheel_machine(const char *name);
/* The same in images. */
bool is_image_machine(const char *name);
/* NULL past the last. */
const struct machine *machine_at(size_t index);

enum naming {
    NAMES_NO_MACHINE,
    NAMES_ANOTHER_MACHINE,
    NAMES_THIS_MACHINE /* whatever others it names too */
};

/* names.c. Among the words of a name or a path, such as amd64 or aarch64. The machine may be NULL.
 */
enum naming machine_named_in(const char *text, const struct machine *machine);
/* Whether a system with this word for its machine runs the machine's code, as x86-64 runs i386. */
bool can_run_beside(const struct machine *machine, const char *native);

#endif

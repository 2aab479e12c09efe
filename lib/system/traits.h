/*
 * What one loader does, where loaders differ.
 *
 * system/glibc.c and system/musl.c work the traits out, once for each loader. All other code asks
 * for a trait, and never which C library or release it has.
 */
#ifndef SYSTEM_TRAITS_H
#define SYSTEM_TRAITS_H

#include <stdbool.h>
#include <stdint.h>

struct traits {
    const char *libc_name, *release; /* for messages */

    /* Finding libraries */
    const char *preload_separators;
    bool has_hwcaps;            /* glibc-hwcaps subfolders */
    bool knows_z17;             /* among the glibc-hwcaps subfolders */
    bool has_legacy_subfolders; /* tls, the platform, and capabilities */
    bool detects_x86_platform;  /* or else the kernel's name is used */
    bool skips_empty_elements;  /* or else an empty element is the working directory */
    bool knows_only_origin;     /* any other token voids its whole list */
    bool loads_filters;         /* DT_FILTER and DT_AUXILIARY */
    bool matches_vdso_by_name;
    bool loses_top_folder;      /* after one miss, / is taken for absent */
    bool stops_at_file_in_path; /* a relative element that is no folder abandons its list */
    bool tests_machine_first;   /* another machine's file is passed over, whatever its faults */
    bool dlopen_follows_caller; /* dlopen searches its caller's paths, not the program's */

    /* The C library */
    const char *libc_family;     /* the main libraries, libc first, with spaces between */
    const char *libc_companions; /* likewise, the lesser libraries that need the same build */
    const char *loader_names;    /* globs; NULL if the machine's row has the name */
    bool libc_opens_parts;       /* the unwinder, and modules for iconv and for name services */
    bool has_builtin_services;   /* "files" and "dns" need no module */

    /* Refusals */
    bool refuses_pie_as_library;
    bool refuses_late_executable_stack; /* in dlopen, unless the stack is so already */
    bool checks_versions;
    bool checks_isa_level;
    bool checks_segment_alignment; /* p_align itself, and not just the page */
    bool refuses_early_ifunc;      /* of the program, which is relocated last */
    bool guards_protected_symbols; /* of a library that asks for indirect access */
    bool refuses_own_search_path;  /* an RPATH or RUNPATH in the loader's file */
    bool demands_relr_version;     /* GLIBC_ABI_DT_RELR, of a file that has DT_RELR */

    /* Binding */
    bool binds_lazily;
    bool binds_hidden_locally;
    bool honours_symbolic;
    bool honours_protected;
    bool has_unique_symbols;
    bool has_ifunc;
    bool prefers_exact_version;        /* to a definition without one in the same object */
    bool renames_large_file_functions; /* stat64 and its kin, if nothing defines them */
    bool stops_at_version_source;      /* a symbol cannot move to another library */
    bool aborts_on_lost_versions;      /* on finding a symbol in a source without any versions */

    /* Relocating */
    bool applies_relr;
    bool applies_rel;   /* DT_REL, which has no addends */
    bool adds_to_slots; /* the addend of a JUMP_SLOT that is filled at once, on x86-64 */
    bool applies_plt_first;
    bool defers_irelative;        /* to the end of their table */
    bool biases_absolute_symbols; /* SHN_ABS gets the load bias too */
    bool biases_symbol_zero;      /* or else a relocation without a symbol has none */
    bool copies_smaller_size;     /* or else the size in the program */
    bool has_ppc64_optimisations; /* DT_PPC64_OPT */
    bool aligns_to_segments;      /* or else to pages */

    /* Order */
    bool sorts_depth_first;
    bool leaves_program_in_place; /* among the destructors, after a second sort */
    bool spreads_nodelete;        /* to the providers of a NODELETE library */
    bool relocates_libc_first;
    bool honours_initfirst;
    bool calls_preinit;
    bool calls_init_and_fini; /* DT_INIT and DT_FINI, besides the arrays */

    /* Static TLS, in bytes */
    uint64_t least_tls_alignment;
    uint64_t rseq_area;           /* after the blocks of the start, and aligned to its size */
    uint64_t spare_static_tls;    /* set aside for dlopen */
    uint64_t optional_static_tls; /* the part of the spare that is spent merely for speed */

    bool can_run_copies; /* lib/exec/ is written for this loader */
};

/* What glibc sets aside, for advice where the host is not known. */
enum {
    USUAL_SPARE_STATIC_TLS = 1664
};

#endif

/* What a package says of itself, in one form for all formats. */
#ifndef PACKAGE_DECLARATIONS_H
#define PACKAGE_DECLARATIONS_H

#include "base/error.h"
#include "base/map.h"
#include "base/span.h"

enum {
    MOST_METADATA_BYTES = 16 << 20,
    MOST_RELATIONS = 100000 /* in one package */
};

/* The orders that a bound accepts, of the version in hand to the bound's own. */
enum {
    LOWER = 1,
    EQUAL = 2,
    HIGHER = 4,
    SAME_START = 8 /* 1.2.3 for 1.2 */
};

struct bound {
    unsigned accepts;
    const char *version;
};

/* Another package, or a name that some package provides. */
struct relation {
    const char *name;
    LIST(struct bound) bounds; /* that must all hold */
    const char *machine; /* of that package, if the relation names one; "any" takes them all */
    const char *soname;  /* if the name stands for a library, as in rpm and apk */
    const char *symbol_version; /* of that library; or NULL */
};

typedef LIST(struct relation) relation_list;

struct dependency {
    relation_list choices;
    const char *text; /* as it was written */
    bool is_optional; /* recommended or suggested */
};

/* Any text may be NULL. */
struct declarations {
    const char *name, *version;
    text_list machines;       /* in the format's own words */
    bool is_for_any_machine;  /* "all" or "noarch" */
    text_list systems, libcs; /* in all three lists, a word after ! is ruled out */
    LIST(struct dependency) dependencies;
    relation_list provides; /* a bound there is the version that is provided */
    size_t relation_count;
    bool is_essential, may_have_scripts;
    bool has_base, has_other_content; /* of a snap: other snaps are its root, or mounted in it */
    text_list commands;               /* the files by which users start the package */
    const char *symbols, *shlibs;     /* the texts of a deb's files with those names */

    struct map placeholders; /* by the names of files: what conda replaces there with the prefix */
    /* Of a wheel. Each may join several tags with dots. */
    const char *python_tags, *abi_tags, *platform_tags;
};

/* Where declarations are being read to. An error names the field, and no path. */
struct declaring {
    struct declarations *declared;
    struct arena *arena;
    struct eltool_error *error;
};

/* ---- relations.c ---- */

/* False, for the caller to return. */
bool bad_field(const struct declaring *to, const char *field, const char *text, const char *cause);
/* Takes an operator such as >= from the start of the text. 0 if there is none. */
unsigned read_operator(const char **text);
/* As conda and Python write a bound. It accepts 0 if it rules nothing out. */
struct bound read_python_bound(struct arena *arena, const char *text);
struct relation new_relation(struct arena *arena, const char *name, struct bound bound);
bool declare_dependency(const struct declaring *to, const char *field,
                        struct dependency dependency);
/* A dependency with one choice. */
bool declare_relation(const struct declaring *to, const char *field, struct relation relation,
                      const char *text, bool is_optional);

typedef int version_order(const char *a, const char *b);
bool is_within_bounds(version_order *compare, const struct relation *relation, const char *version);
/* The least version that the relation accepts, or NULL. */
const char *lower_bound_of(const struct relation *relation);

/* ---- version_orders.c: below, at or above 0, as each package manager has it ---- */

version_order compare_as_dpkg, compare_as_rpm, compare_as_apk, compare_as_conda;

/* ---- control.c: paragraphs of fields, as in deb-control(5) and a wheel's METADATA ---- */

struct control_field {
    const char *name, *value; /* folded lines are joined, and the ends have no blanks */
};

typedef LIST(struct control_field) field_list;

/* Moves past the next paragraph, which has no fields if the text has ended. */
bool read_paragraph(const struct declaring *to, const char **text, field_list *fields);
/* In any case of letters. NULL if the field is not there. */
const char *field_value(field_list fields, const char *name);

/* ---- In formats/, and also for the databases of what is installed ---- */

bool read_deb_fields(const struct declaring *to, field_list fields);
/* For the keys of .PKGINFO. A key that bears on nothing is passed over. */
bool read_apk_field(const struct declaring *to, const char *key, const char *value);
/* index.json, or a record in conda-meta/. `files` may be NULL. */
bool read_conda_record(const struct declaring *to, const char *text, text_list *files);

#endif

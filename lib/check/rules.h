/* The table of rules. */
#ifndef CHECK_RULES_H
#define CHECK_RULES_H

#include "eltool.h"

enum rule_id {
    RULE_MISSING_LIBRARY,
    RULE_BAD_LIBRARY,
    RULE_MISSING_VERSION,
    RULE_MISSING_SYMBOL,
    RULE_MALFORMED,
    RULE_UNSAFE_SEARCH_PATH,
    RULE_EXECUTABLE_STACK,
    RULE_TEXT_RELOCATION,
    RULE_WRITABLE_CODE,
    RULE_UNUSED_LIBRARY,
    RULE_DUPLICATE_SYMBOL,
    RULE_COPY_SIZE,
    RULE_STATIC_TLS,
    RULE_ABSOLUTE_SEARCH_PATH,
    RULE_OUTSIDE_TREE,
    RULE_PIE,
    RULE_RELRO,
    RULE_BIND_NOW,
    RULE_BRANCH_PROTECTION,
    RULE_SONAME,
    RULE_VERSION_CEILING,
    RULE_ALLOWED_LIBRARIES,
    RULE_ISA_LEVEL,
    RULE_PAGE_SIZE,
    RULE_EXPORTS,
    RULE_MODULE_NAME,
    RULE_PLUGIN_ORDER,
    RULE_DUPLICATE_RUNTIME,
    RULE_RUNTIME_LIBRARY,
    RULE_WRONG_MACHINE,
    RULE_BARRED_SYMBOL,
    RULE_NEW_REQUIREMENT,
    RULE_ENTRY_POINT,
    RULE_START_UP,
    RULE_PRIVATE_LIBRARY,
    RULE_UNRUNNABLE,
    RULE_TWO_VERSIONS,
    RULE_CAPTURED_SYMBOL,
    RULE_UNUSED_COPY,
    RULE_COUNT
};

struct check;

struct rule {
    struct eltool_rule public;                /* first, so that each converts to the other */
    void (*run)(struct check *check);         /* for each file; may be NULL */
    void (*run_on_tree)(struct check *check); /* once, after the survey; may be NULL */
    bool needs_process;
    bool depends_on_host;  /* so it runs again for a plugin, once that has been found */
    bool cause_is_subject; /* or else the file, unless the finding names another */
};

extern const struct rule rules[RULE_COUNT];

#endif

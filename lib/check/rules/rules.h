/* The functions of the rules, by their files. table.c gives each rule its name and its severity. */
#ifndef CHECK_RULES_RULES_H
#define CHECK_RULES_RULES_H

#include "check/check.h"
#include "hardware/fatbin.h"
#include "process/bind.h"

/* declared.c */
rule_function check_undeclared_libraries, check_lower_bounds, check_releases_in_target,
    check_declared_system;
/* dlopen.c */
rule_function check_libc_parts, check_mentions;
/* duplicates.c */
rule_function check_duplicate_symbols;
/* entry_point.c */
rule_function check_entry_point;
/* exports.c */
rule_function check_exports, check_vanished_libraries, check_new_requirements;
/* gpus.c */
rule_function check_gpu_code, check_cuda_driver;
/* hardening.c */
rule_function check_executable_stack, check_text_relocations, check_writable_code, check_pie,
    check_relro, check_bind_now, check_branch_protection;
/* imports.c */
rule_function check_missing_symbols;
/* interposition.c */
rule_function check_major_versions, check_captured_symbols, check_unused_copies;
/* linking.c */
rule_function check_unused_libraries, check_copy_sizes;
/* loading.c */
rule_function check_missing_libraries, check_bad_libraries, check_missing_versions,
    check_version_sources, check_static_tls, check_static_tls_of_unloaded, check_start_up_problems;
/* not_elf.c */
rule_function check_files_named_as_libraries;
/* paths.c */
rule_function check_unsafe_paths, check_absolute_paths, check_outside_tree;
/* permissions.c */
rule_function check_private_libraries, check_program_folders;
/* plugin_order.c */
rule_function check_plugin_order;
/* preloads.c */
rule_function check_preloads, check_preloads_of_system;
/* processors.c */
rule_function check_isa_level, check_page_size, check_small_pages;
/* promises.c */
rule_function check_version_ceilings, check_allowed_libraries, check_tagged_machine,
    check_barred_symbols, check_tag_is_known;
/* python.c */
rule_function check_module_names, check_stable_abi, check_tag_is_for_linux;
/* runtimes.c */
rule_function check_runtimes, check_runtimes_of_plugins;
/* stale.c */
rule_function check_stale_code;
/* start_up.c */
rule_function check_start_up_faults;
/* structure.c */
rule_function check_malformed, check_soname;
/* system_libraries.c */
rule_function check_private_versions, check_graphics_drivers, check_static_name_service;
/* unjudged.c */
rule_function check_unjudged;

/* ---- What several rules ask ---- */

/* For a library that a package does not find, if a declaration would mend that; or else NULL. */
const char *advice_on_undeclared(struct check *check, const char *library);

/* The last ELF program that an image's command is known to start, or NULL. */
const char *program_of_image(struct check *check);

/* The file, and those of its libraries that are shipped but not checked in their own right. */
struct code_file {
    struct object *object;
    const struct module *module; /* NULL if the file has no process */
    const char *path;
};

typedef LIST(struct code_file) code_file_list;
code_file_list code_files_of(struct check *check);
/* For the rule new-requirement. */
void compare_cuda_needs(struct check *check, const struct cuda_needs *old);

/* A project that builds the same code into a program and its library knows what it is doing. */
bool are_one_family(struct definition a, struct definition b);
/* What the user's own libraries define for an import, whatever comes first in its scopes. */
struct definition linked_definition(struct eltool_process *process, const struct module *user,
                                    const struct reference *import);

/*
 * The plugins of each host that load there one by one, in the order of their paths. What a host
 * opens by name is left out, since a host commonly chooses one of several such files.
 */
typedef LIST(member_list *) group_list;
group_list plugins_by_host(struct check *check);

#endif

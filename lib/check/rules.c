#include "check/rules.h"

#include "check/baseline/exports.h"
#include "check/rules/dlopen.h"
#include "check/rules/duplicates.h"
#include "check/rules/entry_point.h"
#include "check/rules/hardening.h"
#include "check/rules/imports.h"
#include "check/rules/interposition.h"
#include "check/rules/linking.h"
#include "check/rules/loading.h"
#include "check/rules/paths.h"
#include "check/rules/permissions.h"
#include "check/rules/plugin_order.h"
#include "check/rules/promises.h"
#include "check/rules/runtimes.h"
#include "check/rules/start_up.h"
#include "check/rules/structure.h"

#define ERROR_BY_DEFAULT(rule) .name = (rule), .group = "default", .is_error = true
#define WARNING_BY_DEFAULT(rule) .name = (rule), .group = "default"
#define ON_REQUEST(rule, in_group) .name = (rule), .group = (in_group), .is_error = true
#define BY_OPTION(rule, setting) .name = (rule), .option = (setting), .is_error = true

/* clang-format off */
const struct rule rules[RULE_COUNT] = {
    [RULE_MISSING_LIBRARY] = {{ERROR_BY_DEFAULT("missing-library"),
        .explanation = "A library or the interpreter is not found."},
        .run = check_missing_libraries, .needs_process = true, .depends_on_host = true,
        .cause_is_subject = true},
    [RULE_BAD_LIBRARY] = {{ERROR_BY_DEFAULT("bad-library"),
        .explanation = "The loader stops at a file that has a library's name but cannot be loaded."},
        .run = check_bad_libraries, .needs_process = true, .depends_on_host = true,
        .cause_is_subject = true},
    [RULE_MISSING_VERSION] = {{ERROR_BY_DEFAULT("missing-version"),
        .explanation = "A library does not define a version that is needed from it."},
        .run = check_missing_versions, .needs_process = true, .depends_on_host = true},
    [RULE_MISSING_SYMBOL] = {{ERROR_BY_DEFAULT("missing-symbol"),
        .explanation = "Nothing in the process defines a symbol that is used and is not weak."},
        .run = check_missing_symbols, .needs_process = true, .depends_on_host = true},
    [RULE_MALFORMED] = {{ERROR_BY_DEFAULT("malformed"),
        .explanation = "A segment, hash table or version table is damaged, often by a patching tool."},
        .run = check_malformed},
    [RULE_UNSAFE_SEARCH_PATH] = {{ERROR_BY_DEFAULT("unsafe-search-path"),
        .explanation = "An empty or relative path loads code from the working directory."},
        .run = check_unsafe_paths, .cause_is_subject = true},
    [RULE_EXECUTABLE_STACK] = {{ERROR_BY_DEFAULT("executable-stack"),
        .explanation = "The file makes the stack executable, which newer systems refuse."},
        .run = check_executable_stack},
    [RULE_TEXT_RELOCATION] = {{ERROR_BY_DEFAULT("text-relocation"),
        .explanation = "The loader has to write into code, which SELinux forbids."},
        .run = check_text_relocations},
    [RULE_WRITABLE_CODE] = {{ERROR_BY_DEFAULT("writable-code"),
        .explanation = "A segment is both writable and executable."},
        .run = check_writable_code},
    [RULE_UNUSED_LIBRARY] = {{WARNING_BY_DEFAULT("unused-library"),
        .explanation = "A library is needed, but no symbol is taken from it."},
        .run = check_unused_libraries, .needs_process = true},
    [RULE_DUPLICATE_SYMBOL] = {{WARNING_BY_DEFAULT("duplicate-symbol"),
        .explanation = "Two objects define a symbol, so one is used in place of the other."},
        .run = check_duplicate_symbols, .needs_process = true},
    [RULE_COPY_SIZE] = {{WARNING_BY_DEFAULT("copy-size"),
        .explanation = "A variable that the program copies has another size in its library."},
        .run = check_copy_sizes, .needs_process = true},
    [RULE_STATIC_TLS] = {{WARNING_BY_DEFAULT("static-tls"),
        .explanation = "A library needs static TLS, of which dlopen has little. It is an error "
                       "where the host shows that dlopen fails."},
        .run = check_static_tls, .needs_process = true, .depends_on_host = true,
        .cause_is_subject = true},
    [RULE_ABSOLUTE_SEARCH_PATH] = {{ON_REQUEST("absolute-search-path", "relocatable"),
        .explanation = "An absolute path ties the file to one place."},
        .run = check_absolute_paths, .cause_is_subject = true},
    [RULE_OUTSIDE_TREE] = {{ON_REQUEST("outside-tree", "relocatable"),
        .explanation = "A library is found outside both the tree and the system's folders."},
        .run = check_outside_tree, .needs_process = true, .cause_is_subject = true},
    [RULE_PIE] = {{ON_REQUEST("pie", "hardening"),
        .explanation = "A program is loaded at a fixed address."},
        .run = check_pie},
    [RULE_RELRO] = {{ON_REQUEST("relro", "hardening"),
        .explanation = "Relocated data is not made read-only."},
        .run = check_relro},
    [RULE_BIND_NOW] = {{ON_REQUEST("bind-now", "hardening"),
        .explanation = "Functions are bound lazily, so their slots stay writable."},
        .run = check_bind_now},
    [RULE_BRANCH_PROTECTION] = {{ON_REQUEST("branch-protection", NULL),
        .explanation = "The code is not marked for IBT and SHSTK on x86, or BTI on AArch64."},
        .run = check_branch_protection},
    [RULE_SONAME] = {{ON_REQUEST("soname", NULL),
        .explanation = "A library has no SONAME, so its users record the path they linked with."},
        .run = check_soname},
    [RULE_VERSION_CEILING] = {{BY_OPTION("version-ceiling", "max-version"),
        .explanation = "A symbol needs a newer version than the oldest target has."},
        .run = check_version_ceilings, .needs_process = true},
    [RULE_ALLOWED_LIBRARIES] = {{BY_OPTION("allowed-libraries", "allow-library"),
        .explanation = "A library is neither shipped nor one that the target is known to have."},
        .run = check_allowed_libraries, .needs_process = true, .cause_is_subject = true},
    [RULE_ISA_LEVEL] = {{BY_OPTION("isa-level", "cpu"),
        .explanation = "The file is marked as needing a newer processor than the target's."},
        .run = check_isa_level, .needs_process = true},
    [RULE_PAGE_SIZE] = {{BY_OPTION("page-size", "page-size"),
        .explanation = "A segment cannot be mapped with the target's page size."},
        .run = check_page_size},
    [RULE_EXPORTS] = {{BY_OPTION("exports", "baseline"),
        .explanation = "An export of the baseline is gone, or has another type or data size. A new "
                       "one is a warning."},
        .run = check_exports},
    [RULE_MODULE_NAME] = {{WARNING_BY_DEFAULT("module-name"),
        .explanation = "A Python module's file name does not fit its entry point, or its wheel's tag."},
        .run_on_tree = check_module_names},
    [RULE_PLUGIN_ORDER] = {{WARNING_BY_DEFAULT("plugin-order"),
        .explanation = "The plugins of one host load by themselves, but not in every order."},
        .run_on_tree = check_plugin_order, .cause_is_subject = true},
    [RULE_DUPLICATE_RUNTIME] = {{WARNING_BY_DEFAULT("duplicate-runtime"),
        .explanation = "Two copies of one runtime, such as libgomp and libomp, meet in a process."},
        .run = check_runtimes, .run_on_tree = check_runtimes_of_plugins, .needs_process = true,
        .depends_on_host = true},
    [RULE_RUNTIME_LIBRARY] = {{WARNING_BY_DEFAULT("runtime-library"),
        .explanation = "A library that is probably opened at run time would not be found."},
        .run = check_libc_parts, .run_on_tree = check_mentions, .needs_process = true,
        .cause_is_subject = true},
    [RULE_WRONG_MACHINE] = {{BY_OPTION("wrong-machine", "profile"),
        .explanation = "A file is for another machine than the platform tag names. A tag that is "
                       "not known is a warning."},
        .run = check_tagged_machine, .run_on_tree = check_tag_is_known, .cause_is_subject = true},
    [RULE_BARRED_SYMBOL] = {{BY_OPTION("barred-symbol", "profile"),
        .explanation = "A symbol is one that some systems of the profile lack, whatever its version."},
        .run = check_barred_symbols, .needs_process = true},
    [RULE_NEW_REQUIREMENT] = {{.name = "new-requirement", .option = "baseline",
        .explanation = "A file needs a library or a version that it did not in the baseline."},
        .run = check_new_requirements, .cause_is_subject = true},
    [RULE_ENTRY_POINT] = {{ERROR_BY_DEFAULT("entry-point"),
        .explanation = "The command of an image cannot be started."},
        .run_on_tree = check_entry_point},
    [RULE_START_UP] = {{ERROR_BY_DEFAULT("start-up"),
        .explanation = "All is found, but the process crashes or is refused before it gets to work."},
        .run = check_start_up_faults, .needs_process = true, .depends_on_host = true},
    [RULE_PRIVATE_LIBRARY] = {{WARNING_BY_DEFAULT("unreadable-library"),
        .explanation = "Anybody may run a program, but not everybody may read its library."},
        .run_on_tree = check_private_libraries},
    [RULE_UNRUNNABLE] = {{WARNING_BY_DEFAULT("unrunnable"),
        .explanation = "A program, script or link in a folder of programs cannot be run."},
        .run_on_tree = check_program_folders, .cause_is_subject = true},
    [RULE_TWO_VERSIONS] = {{WARNING_BY_DEFAULT("two-versions"),
        .explanation = "Two major versions of one library meet in a process."},
        .run = check_major_versions, .needs_process = true, .depends_on_host = true},
    [RULE_CAPTURED_SYMBOL] = {{WARNING_BY_DEFAULT("captured-symbol"),
        .explanation = "A plugin's call goes to its host, and not to the library that it was linked with."},
        .run = check_captured_symbols, .needs_process = true, .depends_on_host = true},
    [RULE_UNUSED_COPY] = {{WARNING_BY_DEFAULT("unused-copy"),
        .explanation = "A library is shipped, but the system's is the one that loads."},
        .run_on_tree = check_unused_copies, .cause_is_subject = true},
};
/* clang-format on */

const struct eltool_rule *eltool_rule_at(size_t index)
{
    return index < RULE_COUNT ? &rules[index].public : NULL;
}

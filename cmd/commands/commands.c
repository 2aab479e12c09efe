#include "commands/commands.h"

const struct command *const commands[] = {
    &needed_command, &symbols_command, &gnuhash_command,    &relocs_command, &layout_command,
    &check_command,  &roles_command,   &requires_command,   &bundle_command, &calls_command,
    &shim_command,   &fatbin_command,  &cuda_table_command, &load_command,   NULL,
};

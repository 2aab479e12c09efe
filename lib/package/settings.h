/* What a package is read with, and what an image says of itself. */
#ifndef PACKAGE_SETTINGS_H
#define PACKAGE_SETTINGS_H

#include "base/error.h"

struct package_options {
    const char *platform; /* of an image */
    eltool_progress_visitor *progress;
    void *progress_data;
};

struct image_settings {
    const char *architecture;
    text_list command; /* Entrypoint and then Cmd */
    text_list environment;
    const char *user, *working_folder;
};

/* The value of a variable, or NULL. */
const char *image_variable(const struct image_settings *settings, const char *name);

#endif

/* What a package is read with, and what an image says of itself. */
#ifndef PACKAGE_SETTINGS_H
#define PACKAGE_SETTINGS_H

#include "base/error.h"

struct package_options {
    const char *platform; /* of an image */
    eltool_progress_visitor *progress;
    void *progress_data;
    bool keeps_all; /* or else only the start of a member that no loader reads */
};

struct image_settings {
    const char *architecture;
    text_list command; /* Entrypoint and then Cmd */
    text_list environment;
    const char *user, *working_folder;
};

#define USUAL_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

/* The value of a variable, or NULL. */
const char *image_variable(const struct image_settings *settings, const char *name);

#endif

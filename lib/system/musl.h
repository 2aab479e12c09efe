/* What is compiled into a musl loader, and what it reads at its start. */
#ifndef SYSTEM_MUSL_H
#define SYSTEM_MUSL_H

#include "system/loader.h"

bool is_musl_loader(const struct loader *loader);
/* Fills in its traits and settings. If its file is absent they are the usual ones. */
void read_musl_loader(struct loader *loader);

#endif

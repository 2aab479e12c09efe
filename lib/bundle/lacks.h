/* The symbols that plugins lack in their hosts. Another plugin, opened earlier, may define them. */
#ifndef BUNDLE_LACKS_H
#define BUNDLE_LACKS_H

#include "bundle/bundle.h"

struct lack {
    const char *plugin, *host;
    text_list symbols;
};

typedef LIST(struct lack) lack_list;

/* What the root of the last load uses, and nothing in its scopes defines. */
text_list symbols_lacked(struct eltool_process *process, struct arena *arena);
/* Warns of those that no added file exports. */
void judge_lacks(struct bundle *bundle, lack_list lacks);

#endif

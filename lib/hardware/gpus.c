#include "hardware/gpus.h"

#include <ctype.h>
#include <sys/param.h>

#include "base/lists.h"
#include "base/suggest.h"

/* The words around a GPU's name in what nvidia-smi prints. */
#define FILLERS                                                                                 \
    "nvidia geforce tesla jetson agx nx nano sxm* pcie nvl *[0-9]gb hbm* 3e d ti super laptop " \
    "gpu "                                                                                      \
    "blackwell generation server workstation max q edition"
#define PREFIXES "rtx gtx rtxpro quadro quadrortx titan sm compute"

enum {
    THOR = 110,
    THOR_BEFORE_CUDA_13 = 101,
    MOST_CAPABILITY = 300,
    OLDEST_BRANCH = 300,
    MOST_NEAR_NAMES = 5
};

static const unsigned char table_text[] = {
#include "lib/hardware/gpus.tsv.inc"
    0};

/* ---- The table ---- */

/* 86 for "8.6" or "86", with any suffix of a build; or 0. */
static unsigned number_in(const char *text)
{
    size_t major = strspn(text, DIGITS);
    const char *rest = text + major;
    if (!major || major > 3)
        return 0;
    unsigned number = (unsigned)strtoul(text, NULL, 10);
    if (*rest == '.' && isdigit((unsigned char)rest[1])) {
        number = 10 * number + (unsigned)(rest[1] - '0');
        rest += strlen(".0");
    }
    return !*rest || is_word_of("a f", rest) ? number : 0;
}

static const char *without_spaces(struct arena *arena, const char *name)
{
    const char *joined = "";
    text_list words = split_text(arena, lower_case(arena, name), " ", false);
    list_each (word, words)
        joined = arena_join(arena, joined, "", *word);
    return joined;
}

static struct gpu read_gpu(struct arena *arena, const char *const *cells)
{
    struct gpu gpu = {number_in(cells[1]), .is_tegra = same_text(cells[2], "tegra")};
    if (same_text(cells[3], "-"))
        return gpu;
    gpu.examples = arena_copy(arena, cells[3], strcspn(cells[3], ";"));
    gpu.names = split_text(arena, without_spaces(arena, cells[3]), ",;", false);
    return gpu;
}

struct nvidia_table read_nvidia_table(struct arena *arena)
{
    struct nvidia_table table = {0};
    text_list lines = split_lines(arena, (const char *)table_text);
    list_each (line, lines) {
        text_list cells = split_text(arena, **line == '#' ? "" : *line, "\t", false);
        if (cells.count == 4 && same_text(cells.items[0], "gpu"))
            list_add(arena, &table.gpus, read_gpu(arena, cells.items));
        else if (cells.count == 4)
            list_add(arena, &table.drivers,
                     (struct driver){number_in(cells.items[1]), number_in(cells.items[2]),
                                     number_in(cells.items[3])});
    }
    return table;
}

static const struct gpu *gpu_with(const struct nvidia_table *table, unsigned capability)
{
    list_each (gpu, table->gpus)
        if (gpu->capability == capability)
            return gpu;
    return NULL;
}

const char *gpu_in_words(const struct nvidia_table *table, unsigned capability, struct arena *arena)
{
    const struct gpu *gpu = gpu_with(table, capability);
    const char *number = arena_printf(arena, "%u.%u", capability / 10, capability % 10);
    return gpu && gpu->examples ? arena_printf(arena, "%s (%s)", number, gpu->examples) : number;
}

static unsigned first_branch_with(const struct nvidia_table *table, unsigned toolkit, unsigned ptx)
{
    unsigned branch = 0;
    list_each (driver, table->drivers) {
        bool is_older_than_table = !branch && toolkit < driver->toolkit && ptx < driver->ptx;
        if (driver->toolkit >= toolkit && driver->ptx >= ptx)
            return is_older_than_table ? 0 : driver->branch;
        branch = driver->branch + 1;
    }
    return branch;
}

unsigned driver_for_ptx(const struct nvidia_table *table, unsigned version)
{
    return first_branch_with(table, 0, version);
}

/* Each runtime works with the first driver of its major release. */
unsigned driver_for_runtime(const struct nvidia_table *table, unsigned major)
{
    return first_branch_with(table, 10 * major, 0);
}

/* ---- What users type ---- */

static unsigned capability_called(const struct nvidia_table *table, const char *name)
{
    list_each (gpu, table->gpus)
        if (matches_any(gpu->names, name))
            return gpu->capability;
    name += starts_with(name, "sm")        ? strlen("sm")
            : starts_with(name, "compute") ? strlen("compute")
                                           : 0;
    unsigned number = number_in(name);
    bool is_later = table->gpus.count &&
                    number > table->gpus.items[table->gpus.count - 1].capability &&
                    number < MOST_CAPABILITY;
    return number == THOR_BEFORE_CUDA_13 ? THOR : gpu_with(table, number) || is_later ? number : 0;
}

static bool reject_gpu(const struct nvidia_table *table, struct arena *arena, const char *typed,
                       const char *name, struct eltool_error *error)
{
    text_list near = {0};
    for (size_t distance = 1; distance <= 2 && distance < strlen(name) / 2 && !near.count;
         distance++) {
        list_each (gpu, table->gpus) {
            text_list examples = split_text(arena, gpu->examples, ",", false);
            list_each (example, examples)
                if (edit_distance(name, without_spaces(arena, *example)) <= distance)
                    list_add(arena, &near, trimmed(arena, *example, " "));
        }
    }
    return fail(error, ELTOOL_INVALID, NULL,
                "unknown GPU in '%.80s'%s%s%s; give the compute capability, such as 8.6, which "
                "nvidia-smi --query-gpu=compute_cap tells",
                typed, near.count ? " (near it: " : "",
                near.count ? join_texts(arena, near, MOST_NEAR_NAMES) : "", near.count ? ")" : "");
}

/* Each name as one word in lower case: rtx4090 for "GeForce RTX 4090". */
static text_list names_in(struct arena *arena, text_list items)
{
    text_list names = {0},
              words = split_text(arena, lower_case(arena, join_texts(arena, items, SIZE_MAX)),
                                 "-_, ", false);
    const char *name = NULL;
    list_each (word, words) {
        if (name && (is_word_of(PREFIXES, name) || same_text(*word, "ada"))) {
            name = arena_join(arena, name, "", *word);
        } else if (!is_word_of(FILLERS, *word)) {
            if (name)
                list_add(arena, &names, name);
            name = *word;
        }
    }
    if (name)
        list_add(arena, &names, name);
    return names;
}

bool read_gpus(struct arena *arena, const char *text, capability_list *gpus,
               struct eltool_error *error)
{
    struct nvidia_table table = read_nvidia_table(arena);
    text_list items = {0};
    if (!split_words(arena, text, &items, error))
        return false;
    text_list names = names_in(arena, items);
    if (!arena_held(arena, NULL, error))
        return false;
    list_each (name, names)
        if (!capability_called(&table, *name))
            return reject_gpu(&table, arena, text, *name, error);
    list_each (name, names)
        list_add(arena, gpus, capability_called(&table, *name));
    return names.count || reject_gpu(&table, arena, text, "", error);
}

bool read_driver_branch(const char *text, unsigned *branch, struct eltool_error *error)
{
    const char *number = text + (tolower((unsigned char)*text) == 'r');
    size_t digits = strspn(number, DIGITS);
    unsigned long first =
        digits <= 4 && !number[strspn(number, DIGITS ".")] ? strtoul(number, NULL, 10) : 0;
    if (first < OLDEST_BRANCH)
        return fail(error, ELTOOL_INVALID, NULL,
                    "a driver's version is such as 535 or 535.104.05, not '%.80s'%s", text,
                    first ? ", which looks like a version of CUDA" : "");
    *branch = (unsigned)first;
    return true;
}

/* ---- Which code runs where ---- */

static bool runs_on(const struct nvidia_table *table, const struct gpu_build *build,
                    unsigned capability)
{
    unsigned own = build->capability == THOR_BEFORE_CUDA_13 ? THOR : build->capability;
    const struct gpu *built_for = gpu_with(table, own);
    if (build->suffix == 'a' || (!build->is_ptx && built_for && built_for->is_tegra))
        return capability == own;
    return capability >= own && (capability / 10 == own / 10 || (build->is_ptx && !build->suffix));
}

const struct gpu_build *build_for(const struct nvidia_table *table, build_list builds,
                                  unsigned capability)
{
    const struct gpu_build *best = NULL;
    list_each (build, builds)
        if (runs_on(table, build, capability) &&
            (!best || build->driver < best->driver ||
             (build->driver == best->driver && build->is_ptx == best->is_ptx)))
            best = build;
    return best;
}

const char *build_name(const struct gpu_build *build, struct arena *arena)
{
    return arena_printf(arena, "%s_%u%.1s", build->is_ptx ? "compute" : "sm", build->capability,
                        &build->suffix);
}

int compare_builds(const void *left, const void *right)
{
    const struct gpu_build *a = left, *b = right;
    if (a->is_ptx != b->is_ptx)
        return a->is_ptx - b->is_ptx;
    return a->capability != b->capability ? (a->capability > b->capability ? 1 : -1)
                                          : a->suffix - b->suffix;
}

void add_build(struct arena *arena, build_list *builds, struct gpu_build build)
{
    list_each (known, *builds) {
        if (!compare_builds(known, &build)) {
            known->driver = MIN(known->driver, build.driver);
            return;
        }
    }
    list_add(arena, builds, build);
    list_sort(*builds, compare_builds);
}

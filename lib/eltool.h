/*
 * libeltool tells what the Linux dynamic loader will do with an ELF file. See libeltool(3).
 *
 * A function that can fail returns false or NULL and fills in *error. Bad news about a sound
 * file, such as a missing library, is no failure: such news is a record.
 *
 * The library owns every record and may add fields at its end, so never copy or allocate a record.
 * A record given to a visitor lasts until the visitor returns; any other lasts as long as its
 * handle. An absent string is NULL. Enumerations may gain values.
 *
 * A target, and all that was opened through it, belongs to one thread at a time.
 */
#ifndef ELTOOL_H
#define ELTOOL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define ELTOOL_VERSION "0.3.0"

/* ---- Errors ---- */

enum eltool_status {
    ELTOOL_OK,
    ELTOOL_SYSTEM, /* a system call failed */
    ELTOOL_NO_MEMORY,
    ELTOOL_INVALID,    /* an option or argument makes no sense */
    ELTOOL_WRONG_KIND, /* not ELF, or not the kind of file that the question is about */
    ELTOOL_MALFORMED,
    ELTOOL_UNSUPPORTED, /* sound, but beyond the model */
    ELTOOL_LIMIT,       /* past one of the limits in eltool(1) */
    ELTOOL_NOT_FOUND,
    ELTOOL_CHILD,   /* a child process crashed, hung or answered nonsense */
    ELTOOL_REFUSED, /* the library cannot be loaded as a private copy, or hooked */
};

#define ELTOOL_NO_OFFSET UINT64_MAX

struct eltool_error {
    enum eltool_status status;
    int system_error;   /* the errno value, or 0 */
    uint64_t offset;    /* where in the file, or ELTOOL_NO_OFFSET */
    char path[4096];    /* empty if no file is at fault */
    char message[1024]; /* may quote bytes of the file: escape it before display */
};

/* ---- The system that would load the files ---- */

struct eltool_target;

/* How far a package has been read, in bytes; or how many files have been judged. */
struct eltool_progress {
    const char *path; /* of the package */
    uint64_t done, total;
    bool is_growing; /* the total is that of the files found so far */
};

/* A visitor is called on any thread, one call at a time, and must not call the library. */
typedef void eltool_progress_visitor(const struct eltool_progress *, void *data);

struct eltool_target_options {
    size_t size;              /* sizeof (struct eltool_target_options) */
    const char *root;         /* the folder or package that stands for / */
    const char *cpu;          /* LEVEL[,PLATFORM] */
    const char *library_path; /* as LD_LIBRARY_PATH */
    const char *preload;      /* as LD_PRELOAD */
    const char *host;         /* the program that opens each file with dlopen */
    const char *platform;     /* OS/ARCH, which chooses among the images in one package */
    eltool_progress_visitor *progress;
    void *progress_data;
    bool whole_packages;                    /* keep their data too, as eltool_bundle_make needs */
    eltool_progress_visitor *file_progress; /* gets progress_data too */
    size_t jobs; /* the threads that survey a tree; 0 stands for a thread a core */
    int pid;     /* of a running process, whose root, environment and working directory are taken */
};

/* Without options the target is this machine, with an empty environment. */
struct eltool_target *eltool_target_open(const struct eltool_target_options *options,
                                         struct eltool_error *error);
void eltool_target_close(struct eltool_target *target);
/*
 * The path with its links resolved inside the target's root, if there is a root. Its last name need
 * not exist. The caller frees the result.
 */
char *eltool_target_path(struct eltool_target *target, const char *path,
                         struct eltool_error *error);

/*
 * The file that the target's loader would find for a library's name, such as libz.so.1. It fails
 * with ELTOOL_NOT_FOUND if there is none. The caller frees the result.
 */
char *eltool_target_library(struct eltool_target *target, const char *name,
                            struct eltool_error *error);

enum eltool_dlopen_flags {
    ELTOOL_DLOPEN_GLOBAL = 1, /* RTLD_GLOBAL in place of RTLD_LOCAL */
};

/*
 * Has the target's host open a library with RTLD_NOW, after those added before and ahead of each
 * file. A name without a slash is searched for, unless the working directory has such a file.
 */
bool eltool_target_add_dlopen(struct eltool_target *target, const char *library, unsigned flags,
                              struct eltool_error *error);

/*
 * Lays a folder or a package over the target, as if it had been installed and ldconfig had run.
 * No process of the target may be open.
 */
bool eltool_target_add_overlay(struct eltool_target *target, const char *path,
                               struct eltool_error *error);

enum eltool_package_kind {
    ELTOOL_PACKAGE_ARCHIVE, /* any other tar, zip, cpio or SquashFS */
    ELTOOL_PACKAGE_WHEEL,
    ELTOOL_PACKAGE_CONDA,
    ELTOOL_PACKAGE_DEB,
    ELTOOL_PACKAGE_RPM,
    ELTOOL_PACKAGE_APK,
    ELTOOL_PACKAGE_IMAGE,
    ELTOOL_PACKAGE_NPM,
    ELTOOL_PACKAGE_APPIMAGE,
    ELTOOL_PACKAGE_SNAP,
    ELTOOL_PACKAGE_GEM,
};

struct eltool_package {
    const char *path; /* absolute and without links */
    enum eltool_package_kind kind;
};

/*
 * The package that a path names or leads into. It fails with ELTOOL_WRONG_KIND if there is none.
 * A package is read once for all targets, and is kept while any that has used it is open.
 */
const struct eltool_package *eltool_target_package(struct eltool_target *target, const char *path,
                                                   struct eltool_error *error);

/* A file or folder that a walk meets. */
struct eltool_path {
    const char *path;
    bool is_folder;
    bool named;       /* the walk was asked for this path */
    int system_error; /* why a folder cannot be listed, or an entry's type cannot be told; or 0 */
};

/*
 * Visits the path and, if it is a folder or a package, each folder and regular file under it, in
 * sorted order. Links under it are not followed, and packages under it are not entered.
 */
typedef void eltool_path_visitor(const struct eltool_path *, void *data);
bool eltool_target_walk(struct eltool_target *target, const char *path, eltool_path_visitor *visit,
                        void *data, struct eltool_error *error);

/* ---- One file ---- */

struct eltool_file;

enum eltool_kind {
    ELTOOL_KIND_PROGRAM,
    ELTOOL_KIND_STATIC_PROGRAM,
    ELTOOL_KIND_LIBRARY,
    ELTOOL_KIND_OBJECT,
    ELTOOL_KIND_ARCHIVE,
    ELTOOL_KIND_DEBUG_INFO,
    ELTOOL_KIND_OTHER,
};

/* The target may be NULL. Links in the path stay inside the target's root. */
struct eltool_file *eltool_file_open(struct eltool_target *target, const char *path,
                                     struct eltool_error *error);
void eltool_file_close(struct eltool_file *file);
enum eltool_kind eltool_file_kind(const struct eltool_file *file);

/* What a file says about its own loading. */
enum eltool_entry_kind {
    ELTOOL_ENTRY_NEEDED,
    ELTOOL_ENTRY_FILTER,
    ELTOOL_ENTRY_AUXILIARY,
    ELTOOL_ENTRY_INTERPRETER,
    ELTOOL_ENTRY_SONAME,
    ELTOOL_ENTRY_RPATH,
    ELTOOL_ENTRY_RUNPATH,
};

struct eltool_entry {
    enum eltool_entry_kind kind;
    const char *value;
};

typedef void eltool_entry_visitor(const struct eltool_entry *, void *data);
bool eltool_file_entries(struct eltool_file *file, eltool_entry_visitor *visit, void *data,
                         struct eltool_error *error);

enum eltool_symbol_table {
    ELTOOL_DYNAMIC_SYMBOLS,
    ELTOOL_STATIC_SYMBOLS,
};

struct eltool_symbol {
    const char *member; /* of an archive */
    const char *name;
    const char *version;
    const char *type, *bind, *visibility; /* FUNC, GLOBAL, DEFAULT and so on */
    const char *section;                  /* UND, ABS, COMMON, a name, or failing that a number */
    uint64_t index, value, size;
    bool defined;
    bool default_version;
};

typedef void eltool_symbol_visitor(const struct eltool_symbol *, void *data);
bool eltool_file_symbols(struct eltool_file *file, enum eltool_symbol_table table,
                         eltool_symbol_visitor *visit, void *data, struct eltool_error *error);

/* A relocation as it is stored; packed relocations are expanded. */
struct eltool_relocation {
    const char *member;
    const char *section;
    const char *type;
    const char *symbol, *version;
    uint64_t offset;
    int64_t addend;
    bool has_addend;
};

typedef void eltool_relocation_visitor(const struct eltool_relocation *, void *data);
bool eltool_file_relocations(struct eltool_file *file, eltool_relocation_visitor *visit, void *data,
                             struct eltool_error *error);

/* The table that the loader uses: DT_GNU_HASH, or else DT_HASH, which has no Bloom filter. */
struct eltool_hash_table {
    bool gnu;
    uint64_t buckets, symbols, first_symbol;
    uint64_t bloom_words, bloom_word_bits, bloom_shift, bloom_bits_set;
    double false_positive_rate;
    double probes_per_hit, probes_per_miss;
    uint64_t longest_chain;
    const uint64_t *histogram; /* the buckets with a chain of each length, 0 to longest_chain */
};

const struct eltool_hash_table *eltool_file_hash_table(struct eltool_file *file,
                                                       struct eltool_error *error);

enum eltool_hash_result {
    ELTOOL_HASH_FOUND,
    ELTOOL_HASH_BLOOM_MISS,
    ELTOOL_HASH_EMPTY_BUCKET,
    ELTOOL_HASH_CHAIN_MISS,
};

struct eltool_hash_probe {
    const struct eltool_hash_probe *next;
    const char *name, *version;
    uint64_t index;
    uint32_t stored_hash; /* DT_GNU_HASH only */
    bool same_hash, same_name, defined;
};

struct eltool_hash_lookup {
    enum eltool_hash_result result;
    bool gnu;
    uint32_t hash;
    uint64_t bloom_index, bloom_word;
    unsigned bloom_bits[2];
    uint64_t bucket;
    uint64_t index; /* of the symbol, if found */
    uint64_t probe_count;
    const struct eltool_hash_probe *probes;
};

const struct eltool_hash_lookup *eltool_file_hash_lookup(struct eltool_file *file, const char *name,
                                                         struct eltool_error *error);

struct eltool_hash_fault {
    const char *table;  /* DT_GNU_HASH or DT_HASH */
    const char *symbol; /* NULL if the table as a whole is at fault */
    const char *message;
};

/* Visits each export that a lookup cannot reach and each chain that does not end. */
typedef void eltool_hash_fault_visitor(const struct eltool_hash_fault *, void *data);
bool eltool_file_hash_verify(struct eltool_file *file, eltool_hash_fault_visitor *visit, void *data,
                             struct eltool_error *error);

enum eltool_call_kind {
    ELTOOL_GOT_SLOT,
    ELTOOL_PLT_CALL,
    ELTOOL_GOT_CALL,
    ELTOOL_DIRECT_CALL,
    ELTOOL_RUNTIME_LOOKUP, /* likely, not certain; the address is the name's */
};

struct eltool_call {
    const struct eltool_call *next;
    enum eltool_call_kind kind;
    uint64_t address;
    const char *caller;
    bool tail;              /* a jump, not a call */
    const char *relocation; /* of a slot */
    bool read_only;         /* RELRO protects the slot */
    const char *clone;      /* that is called in the function's place, such as f.constprop.0 */
};

/* The ways in which a file reaches a function. */
struct eltool_calls {
    const struct eltool_call *first;
    bool decoded; /* calls are decoded for x86-64 and AArch64 only */
    bool imported, defined;
    bool interposable;     /* a slot is filled by a lookup, which a preload can answer */
    bool by_proc_address;  /* a runtime lookup probably goes through cuGetProcAddress */
    uint64_t address_uses; /* places that take its address, and may call it later */
};

const struct eltool_calls *eltool_file_calls(struct eltool_file *file, const char *name,
                                             struct eltool_error *error);

enum eltool_gpu_code_kind {
    ELTOOL_GPU_CUBIN,
    ELTOOL_GPU_PTX,
    ELTOOL_GPU_LTO
};

/* An entry of a fat binary. A capability of 8.6 is 86, and so is PTX 8.6. */
struct eltool_gpu_code {
    const char *member;  /* of a static archive, or NULL */
    const char *section; /* NULL in a file without section headers */
    size_t container;    /* counted from 1 */
    enum eltool_gpu_code_kind kind;
    unsigned capability;
    const char *suffix;      /* "a", "f" or "" */
    unsigned ptx_version;    /* or 0 */
    const char *compression; /* "lz4", "zstd" or NULL */
    uint64_t size;           /* as it is stored */
    bool has_kernels;        /* for compressed code, judged by its size */
};

typedef void eltool_gpu_code_visitor(const struct eltool_gpu_code *, void *data);
bool eltool_file_gpu_code(struct eltool_file *file, eltool_gpu_code_visitor *visit, void *data,
                          struct eltool_error *error);

/* A known GPU that some of a file's kernels run on. */
struct eltool_gpu {
    unsigned capability;
    const char *examples; /* such as "A100, A30", or NULL */
    const char *build;    /* such as "sm_80" or "compute_80" */
    bool is_native;       /* or else the driver compiles PTX */
    unsigned driver;      /* the oldest branch that can read the code, or 0 */
};

typedef void eltool_gpu_visitor(const struct eltool_gpu *, void *data);
bool eltool_file_gpus(struct eltool_file *file, eltool_gpu_visitor *visit, void *data,
                      struct eltool_error *error);

/* ---- One process ---- */

struct eltool_process;

enum eltool_found_by {
    ELTOOL_FOUND_BY_NONE,
    ELTOOL_FOUND_BY_PRELOAD,
    ELTOOL_FOUND_BY_DIRECT,
    ELTOOL_FOUND_BY_RPATH,
    ELTOOL_FOUND_BY_LIBRARY_PATH,
    ELTOOL_FOUND_BY_RUNPATH,
    ELTOOL_FOUND_BY_CACHE,
    ELTOOL_FOUND_BY_DEFAULT,
    ELTOOL_FOUND_BY_INTERPRETER,
};

enum eltool_need_kind {
    ELTOOL_NEED_NEEDED,
    ELTOOL_NEED_FILTER,
    ELTOOL_NEED_AUXILIARY,
    ELTOOL_NEED_PRELOAD,
    ELTOOL_NEED_INTERPRETER,
    ELTOOL_NEED_DLOPEN, /* by eltool_target_add_dlopen, or in a running process */
};

/* What has become of a file since a running process mapped it. */
enum eltool_object_state {
    ELTOOL_STATE_NONE, /* the process is a prediction */
    ELTOOL_STATE_CURRENT,
    ELTOOL_STATE_REPLACED,
    ELTOOL_STATE_DELETED,
};

/* A program or library in the process, or one request for a library that did not load. */
struct eltool_object {
    const struct eltool_object *next; /* in load order */
    size_t index;                     /* the object's place in that order */
    const char *name;                 /* as first asked for */
    const char *path;                 /* NULL if it did not load */
    enum eltool_found_by found_by;
    const struct eltool_object *needed_by; /* the first to ask; NULL for the file and the host */
    const struct eltool_need *needs;
    enum eltool_need_kind need_kind; /* how needed_by asked */
    bool in_host;                    /* loaded before the host opens the file */
    enum eltool_object_state state;
};

struct eltool_need {
    const struct eltool_need *next;
    enum eltool_need_kind kind;
    const char *name;
    const struct eltool_object *object;
    bool first; /* this need brought the object in */
};

struct eltool_process_info {
    const struct eltool_object *objects;
    size_t object_count;
    const struct eltool_object *file, *host;
    enum eltool_kind kind; /* of the file */
    bool loads;            /* symbols count only after eltool_target_add_dlopen */
};

/* Finds the libraries. Symbols are bound when a question first needs it. */
struct eltool_process *eltool_process_open(struct eltool_target *target, const char *path,
                                           struct eltool_error *error);
/*
 * These two are for a target with a pid. The first gives the process as it was when the target was
 * opened. The second gives the path of its program, which stands for a restart wherever a path is
 * asked for: the start of what is on the disk now, and then the same calls of dlopen.
 */
struct eltool_process *eltool_process_open_running(struct eltool_target *target,
                                                   struct eltool_error *error);
const char *eltool_target_program(const struct eltool_target *target);
void eltool_process_close(struct eltool_process *process);
const struct eltool_process_info *eltool_process_info(const struct eltool_process *process);

enum eltool_problem_kind {
    ELTOOL_PROBLEM_MISSING_LIBRARY,
    ELTOOL_PROBLEM_BAD_LIBRARY,
    ELTOOL_PROBLEM_MISSING_VERSION,
    ELTOOL_PROBLEM_UNLOADED_VERSION_SOURCE,
    ELTOOL_PROBLEM_ISA_LEVEL,
    ELTOOL_PROBLEM_EXECUTABLE_STACK,
    ELTOOL_PROBLEM_STATIC_TLS,
    ELTOOL_PROBLEM_MISSING_SYMBOL,  /* only after eltool_target_add_dlopen */
    ELTOOL_PROBLEM_START_UP,        /* all is found, but the process crashes or is refused */
    ELTOOL_PROBLEM_IGNORED_PRELOAD, /* the program is static, or in secure mode */
};

struct eltool_problem {
    enum eltool_problem_kind kind;
    bool fatal;                          /* a preload or auxiliary library may be absent */
    const struct eltool_object *object;  /* whose need is not met */
    const struct eltool_object *library; /* the other party, if any */
    const char *subject;                 /* a library's name, a version or a path */
    const char *message, *advice;
};

typedef void eltool_problem_visitor(const struct eltool_problem *, void *data);
bool eltool_process_problems(struct eltool_process *process, eltool_problem_visitor *visit,
                             void *data, struct eltool_error *error);

enum eltool_outcome {
    ELTOOL_OUTCOME_TAKEN,
    ELTOOL_OUTCOME_ABSENT,
    ELTOOL_OUTCOME_PASSED_OVER,
    ELTOOL_OUTCOME_FATAL,
};

/* One place that the loader looks in. */
struct eltool_attempt {
    const char *path;
    enum eltool_found_by list;
    const struct eltool_object *list_owner; /* for RPATH and RUNPATH */
    enum eltool_outcome outcome;
    const char *reason;
};

/* Repeats the search that ended in this object. */
typedef void eltool_attempt_visitor(const struct eltool_attempt *, void *data);
bool eltool_process_attempts(struct eltool_process *process, const struct eltool_object *object,
                             eltool_attempt_visitor *visit, void *data, struct eltool_error *error);

/* A library that .note.dlopen says may be opened at run time. */
struct eltool_optional {
    const char *name, *path;
    enum eltool_found_by found_by;
    const char *feature, *priority;
};

typedef void eltool_optional_visitor(const struct eltool_optional *, void *data);
bool eltool_process_optionals(struct eltool_process *process, const struct eltool_object *object,
                              eltool_optional_visitor *visit, void *data,
                              struct eltool_error *error);

enum eltool_evidence {
    ELTOOL_EVIDENCE_NOTE, /* .note.dlopen */
    ELTOOL_EVIDENCE_LIBC, /* glibc opens it for a function that is imported */
    ELTOOL_EVIDENCE_NAME, /* an object that imports dlopen holds its name */
};

/* A library that is probably opened at run time, or is needed by such a library. */
struct eltool_runtime {
    const char *name, *path; /* there is no path if the search would fail */
    enum eltool_found_by found_by;
    const char *needed_by; /* the path of what opens or needs it */
    enum eltool_evidence evidence;
};

typedef void eltool_runtime_visitor(const struct eltool_runtime *, void *data);
bool eltool_process_runtime(struct eltool_process *process, eltool_runtime_visitor *visit,
                            void *data, struct eltool_error *error);

enum eltool_binding_status {
    ELTOOL_BOUND,
    ELTOOL_UNBOUND_WEAK,
    ELTOOL_UNBOUND_MISSING,
    ELTOOL_UNBOUND_LAZY, /* in a running process: the provider is that of the first call */
    ELTOOL_HOOKED,       /* likewise: the slot does not hold what the loader wrote */
};

struct eltool_binding {
    const struct eltool_object *object, *provider;
    const char *symbol, *version;
    enum eltool_binding_status status;
    uint64_t address;                      /* that a running process has in the slot, or 0 */
    const struct eltool_object *displaced; /* by a hook: the loader's choice */
    const char *hook; /* its function; or without a provider its mapping, such as [anonymous] */
};

typedef void eltool_binding_visitor(const struct eltool_binding *, void *data);
bool eltool_process_bindings(struct eltool_process *process, eltool_binding_visitor *visit,
                             void *data, struct eltool_error *error);

struct eltool_definition {
    const struct eltool_object *provider;
    const struct eltool_symbol *symbol;
    bool wins;
};

/* Visits what dlsym, or with a version dlvsym, would return for the file's handle, if anything. */
typedef void eltool_definition_visitor(const struct eltool_definition *, void *data);
bool eltool_process_lookup(struct eltool_process *process, const char *name, const char *version,
                           eltool_definition_visitor *visit, void *data,
                           struct eltool_error *error);
/* Visits the definitions of each name that several objects define, the winner first. */
bool eltool_process_duplicates(struct eltool_process *process, eltool_definition_visitor *visit,
                               void *data, struct eltool_error *error);

enum eltool_route_kind {
    ELTOOL_ROUTE_HOOKED,        /* the lookup ends in a preloaded library */
    ELTOOL_ROUTE_NO_HOOK,       /* no preloaded library exports the name */
    ELTOOL_ROUTE_NOT_PRELOADED, /* the loader ignores the library, or the program is static */
    ELTOOL_ROUTE_OTHER_NAME,    /* such as open64 or __open_2 for open */
    ELTOOL_ROUTE_OTHER_VERSION,
    ELTOOL_ROUTE_SHADOWED, /* the lookup ends before it comes to the hook */
    ELTOOL_ROUTE_DIRECT,   /* there is no lookup */
    ELTOOL_ROUTE_DLSYM,
    ELTOOL_ROUTE_PROC_ADDRESS, /* cuGetProcAddress */
};

/* One way in which an object of the process reaches a function. */
struct eltool_route {
    enum eltool_route_kind kind;
    const struct eltool_object *object, *provider;
    const char *symbol, *version; /* by which the object asks */
    bool counts;                  /* the C library's calls to itself do not */
    const char *message, *advice;
    const char *library; /* that a shim would have to stand in for, or NULL */
};

/* Visits the ways to a function that the target's preloads are meant to hook. */
typedef void eltool_route_visitor(const struct eltool_route *, void *data);
bool eltool_process_routes(struct eltool_process *process, const char *name,
                           eltool_route_visitor *visit, void *data, struct eltool_error *error);

enum eltool_action {
    ELTOOL_ACTION_NONE,
    ELTOOL_ACTION_ADDRESS,
    ELTOOL_ACTION_CONSTANT,
    ELTOOL_ACTION_TLS_MODULE,
    ELTOOL_ACTION_TLS_STATIC,
    ELTOOL_ACTION_TLS_DESCRIPTOR,
    ELTOOL_ACTION_IFUNC,
    ELTOOL_ACTION_COPY,
    ELTOOL_ACTION_PC_RELATIVE,
    ELTOOL_ACTION_MISSING,
};

/* What one relocation writes. eltool-relocs(1) defines the value of each action. */
struct eltool_write {
    const struct eltool_object *object, *provider;
    const struct eltool_relocation *relocation;
    enum eltool_action action;
    uint64_t value;
    uint64_t size; /* the bytes written */
};

/* Visits the writes of one object, or of all if it is NULL, in the loader's order. */
typedef void eltool_write_visitor(const struct eltool_write *, void *data);
bool eltool_process_writes(struct eltool_process *process, const struct eltool_object *object,
                           eltool_write_visitor *visit, void *data, struct eltool_error *error);

struct eltool_cost {
    const struct eltool_object *object;
    const uint64_t *by_action; /* indexed by enum eltool_action */
    uint64_t relocations, lookups, own_lookups, dirty_pages;
    uint64_t relr_saves_bytes, symbolic_saves_lookups;
};

typedef void eltool_cost_visitor(const struct eltool_cost *, void *data);
bool eltool_process_costs(struct eltool_process *process, eltool_cost_visitor *visit, void *data,
                          struct eltool_error *error);

enum eltool_step_kind {
    ELTOOL_STEP_RESERVE,
    ELTOOL_STEP_MAP,
    ELTOOL_STEP_ZERO_FILL,
    ELTOOL_STEP_TLS,
    ELTOOL_STEP_RELOCATE,
    ELTOOL_STEP_PROTECT,
    ELTOOL_STEP_UNWIND,
    ELTOOL_STEP_CONSTRUCTOR,
    ELTOOL_STEP_DESTRUCTOR,
};

/* One step around the relocations. eltool-layout(1) says which fields each kind uses. */
struct eltool_step {
    const struct eltool_object *object;
    enum eltool_step_kind kind;
    const struct eltool_object *provider; /* the address is relative to its load bias */
    uint64_t address, size, alignment;
    uint64_t file_offset, file_size;
    int protection; /* PROT_READ, PROT_WRITE, PROT_EXEC */
    bool fixed;     /* the address is absolute, or the TLS block is static */
    uint64_t tls_module;
    int64_t tls_offset;
    const char *source; /* the dynamic tag that names a function */
    const char *symbol;
};

/* A page size of 0 stands for the target's usual one. */
typedef void eltool_step_visitor(const struct eltool_step *, void *data);
bool eltool_process_steps(struct eltool_process *process, uint64_t page_size,
                          eltool_step_visitor *visit, void *data, struct eltool_error *error);

/* ---- Checks ---- */

struct eltool_rule {
    const char *name;
    const char *group;  /* default, relocatable, hardening, or NULL */
    const char *option; /* the setting that turns the rule on, if any does */
    const char *explanation;
    bool is_error; /* or else a warning, unless it is enabled by name */
};

/* NULL past the last. */
const struct eltool_rule *eltool_rule_at(size_t index);

struct eltool_checker;

struct eltool_checker *eltool_checker_open(struct eltool_error *error);
void eltool_checker_close(struct eltool_checker *checker);
/*
 * The settings are those of eltool-check(1): enable, disable, profile, max-version, allow-library,
 * provided, provided-symbol, page-size, cpu, gpu, cuda-driver, baseline, exclude and only-new. cpu
 * only turns the rule isa-level on: the level is that of the target's options. host adds a host to
 * choose among, in place of the target's. platform chooses among the images of a baseline. tree and
 * package name a folder or package that is shipped whole, for a program that checks its files one
 * by one.
 */
bool eltool_checker_set(struct eltool_checker *checker, const char *setting, const char *value,
                        struct eltool_error *error);

/* A line of a policy. The texts last as long as the checker. */
struct eltool_setting {
    const char *name, *value; /* the value may be empty */
    size_t line;
};

/*
 * Takes the waivers of an eltool-policy(5) file, whose path is resolved as the target resolves any.
 * Each other line goes to the visitor, or to eltool_checker_set if that is NULL. A visitor that
 * refuses a line fills in the error, and the line's number is added to that.
 */
typedef bool eltool_setting_visitor(const struct eltool_setting *, void *data,
                                    struct eltool_error *error);
bool eltool_checker_read_policy(struct eltool_checker *checker, struct eltool_target *target,
                                const char *path, eltool_setting_visitor *visit, void *data,
                                struct eltool_error *error);

/*
 * Once all is set, these name a file, folder, package or image, as an operand of eltool-check(1)
 * does. Any number of threads may call them at once, each with its own target. The first opens the
 * path, and fails at once if that cannot be checked; the second reads nothing yet, so packages can
 * be read one at a time. The files must stay in place until they have been judged.
 */
bool eltool_checker_check(struct eltool_checker *checker, struct eltool_target *target,
                          const char *path, struct eltool_error *error);
bool eltool_checker_add(struct eltool_checker *checker, struct eltool_target *target,
                        const char *path, struct eltool_error *error);
/*
 * After the last path: judges all that was named, on several threads. It fails once for each file
 * that has no answer, so call it again until it succeeds. The functions that visit results call it
 * too.
 */
bool eltool_checker_finish(struct eltool_checker *checker, struct eltool_target *target,
                           struct eltool_error *error);

struct eltool_summary {
    size_t files; /* that were judged; a package without any counts as one */
    size_t errors, warnings;
    const char *targets;  /* that the files were judged against, in words */
    const char *unjudged; /* likewise what was not judged, or NULL */
};

const struct eltool_summary *eltool_checker_summary(struct eltool_checker *checker,
                                                    struct eltool_error *error);

struct eltool_finding {
    const struct eltool_rule *rule;
    const char *file, *subject, *message;
    bool is_error;
    const char *statement, *advice; /* the two parts of the message */
    const char *symbol;             /* the subject without its version, if it is a symbol */
    size_t symbol_offset;           /* where the statement, and so the message, has that name */
    const char *cause;              /* the same in findings that one change would fix */
    const char *package; /* the start of `file`, if that is or lies in a package; or NULL */
};

/*
 * Visits, sorted, what was found and is not waived, and then the unused waivers. The records last
 * as long as the checker.
 */
typedef void eltool_finding_visitor(const struct eltool_finding *, void *data);
bool eltool_checker_findings(struct eltool_checker *checker, eltool_finding_visitor *visit,
                             void *data, struct eltool_error *error);

/* Findings with the same cause and severity, and their files and subjects, sorted and each once. */
struct eltool_cause {
    const struct eltool_finding *const *findings;
    const char *const *files, *const *subjects;
    size_t finding_count, file_count, subject_count;
};

/* Visits the same findings by their causes, errors first. */
typedef void eltool_cause_visitor(const struct eltool_cause *, void *data);
bool eltool_checker_causes(struct eltool_checker *checker, eltool_cause_visitor *visit, void *data,
                           struct eltool_error *error);

/* Visits lines for a policy, without their ends, that would waive all of those findings. */
typedef void eltool_line_visitor(const char *line, void *data);
bool eltool_checker_waive_all(struct eltool_checker *checker, eltool_line_visitor *visit,
                              void *data, struct eltool_error *error);

enum eltool_role_kind {
    ELTOOL_ROLE_PROGRAM,
    ELTOOL_ROLE_LIBRARY, /* something in the tree needs it */
    ELTOOL_ROLE_PLUGIN,
    ELTOOL_ROLE_UNREFERENCED,
};

struct eltool_role {
    const char *file;
    enum eltool_role_kind kind;
    const char *host;     /* of a plugin, if it is there */
    const char *evidence; /* in words */
};

/* Visits, sorted, what each file that was checked is taken to be. */
typedef void eltool_role_visitor(const struct eltool_role *, void *data);
bool eltool_checker_roles(struct eltool_checker *checker, struct eltool_target *target,
                          eltool_role_visitor *visit, void *data, struct eltool_error *error);

/* ---- What a target must offer ---- */

enum eltool_requirement_kind {
    ELTOOL_REQUIRES_MACHINE,
    ELTOOL_REQUIRES_LIBC,
    ELTOOL_REQUIRES_LIBRARY,   /* that is needed, and is not found among the shipped files */
    ELTOOL_REQUIRES_VERSION,   /* the newest of its family */
    ELTOOL_REQUIRES_TAG,       /* the platform tag of a wheel that the most systems can install */
    ELTOOL_REQUIRES_PYTHON,    /* the oldest release that can import the modules */
    ELTOOL_REQUIRES_SYSTEM,    /* other than Linux */
    ELTOOL_REQUIRES_CPU,       /* an x86-64 level above the baseline */
    ELTOOL_REQUIRES_PAGE_SIZE, /* the largest that will do, if the machine may have a larger */
    ELTOOL_REQUIRES_GPU, /* one of several that will do: sm_80 for a cubin, compute_80 for PTX */
    ELTOOL_REQUIRES_CUDA_DRIVER,  /* the oldest branch */
    ELTOOL_REQUIRES_REPAIRED_TAG, /* of a wheel, once the target's other libraries are copied in */
};

struct eltool_requirement {
    enum eltool_requirement_kind kind;
    const char *value;
    const char *file;     /* that sets the requirement, if any does */
    const char *subject;  /* the symbol or library by which the file does so, or NULL */
    const char *artifact; /* the path that was asked about, or a package in that folder */
};

/*
 * Of a file, folder or package as a whole, by machine, and of each package in the folder. If one of
 * those fails, the others are still visited.
 */
typedef void eltool_requirement_visitor(const struct eltool_requirement *, void *data);
bool eltool_target_requirements(struct eltool_target *target, const char *path,
                                eltool_requirement_visitor *visit, void *data,
                                struct eltool_error *error);

/*
 * What a deb or an rpm of these files, folders or packages would depend on, as dpkg-shlibdeps or
 * elfdeps writes that. The paths end with NULL. Each dependency is visited once, in sorted order.
 */
bool eltool_target_dependencies(struct eltool_target *target, const char *const *paths,
                                enum eltool_package_kind kind, eltool_line_visitor *visit,
                                void *data, struct eltool_error *error);

/* ---- Programs with all that they need ---- */

/* Each list ends with NULL, and may be NULL. eltool-bundle(1) says what they mean. */
struct eltool_bundle_options {
    size_t size;
    const char *output; /* NULL to write nothing */
    const char *const *programs;
    const char *const *added, *const *excluded, *const *provided;
    const char *profile;
    bool relocatable;
};

/* A file or a link. */
struct eltool_bundle_file {
    const struct eltool_bundle_file *next;
    const char *path;
    const char *source; /* NULL if it is made for the bundle */
    const char *reason;
};

enum eltool_bundle_note_kind {
    ELTOOL_BUNDLE_FAULT,   /* why it would not load */
    ELTOOL_BUNDLE_WARNING, /* about a part that no program is known to need */
    ELTOOL_BUNDLE_HINT,    /* what the programs may need, and the bundle does not hold */
};

struct eltool_bundle_note {
    const struct eltool_bundle_note *next;
    enum eltool_bundle_note_kind kind;
    const char *subject;          /* the file that it is about, or what may be needed */
    const char *message, *advice; /* a hint's advice is the --add that takes its subject, or NULL */
};

struct eltool_bundle {
    const struct eltool_bundle_file *files; /* sorted by path */
    const struct eltool_bundle_note *notes;
    uint64_t size; /* of the files, in bytes */
    bool loads;    /* or else there is a fault, and nothing was written */
};

/* While there are files to remove, the signals that would end the calling thread are blocked. */
struct eltool_bundle *eltool_bundle_make(struct eltool_target *target,
                                         const struct eltool_bundle_options *options,
                                         struct eltool_error *error);
void eltool_bundle_close(struct eltool_bundle *bundle);

/* ---- NVIDIA's cuGetProcAddress table ---- */

enum eltool_cuda_source {
    ELTOOL_CUDA_DRIVER, /* a NULL path is the system's driver, or ELTOOL_NOT_FOUND */
    ELTOOL_CUDA_BUILTIN,
    ELTOOL_CUDA_TOOLKIT, /* a folder of headers */
    ELTOOL_CUDA_ANY,     /* a driver, a toolkit or a saved table, whichever the path is */
};

struct eltool_cuda_options {
    size_t size;
    enum eltool_cuda_source source;
    const char *path;
    unsigned timeout_seconds;     /* for the driver; 0 stands for 10 */
    struct eltool_target *target; /* where the system's driver is looked for */
};

/*
 * From version `since` until the name's next row, cuGetProcAddress answers with `symbol`.
 * A name without per-thread rows gives the same answers for every flag.
 */
struct eltool_cuda_row {
    const char *name, *symbol;
    int since;
    bool per_thread;
};

struct eltool_cuda_table {
    const char *source; /* "driver 595.45.04" */
    int newest_version;
    bool refuses_newer; /* a query above newest_version is an error, not the newest symbol */
    size_t row_count;
    const struct eltool_cuda_row *const *rows; /* by name, then per_thread, then since */
};

/* A driver is run, in a child process. */
const struct eltool_cuda_table *eltool_cuda_open(const struct eltool_cuda_options *options,
                                                 struct eltool_error *error);
void eltool_cuda_close(const struct eltool_cuda_table *table);

#ifdef __cplusplus
}
#endif

#endif

/*
 * How a file reaches a function: its GOT slots, the PLT stubs that jump through the slots, its own
 * definitions, and the instructions that lead to any of them.
 */
#ifndef CALLS_CALLS_H
#define CALLS_CALLS_H

#include "elf/symbols.h"

typedef LIST(uint64_t) address_list;

struct code {
    uint64_t address;
    struct span bytes;
    bool is_plt;
};

/* What a register holds, if the code before shows that. */
struct constant {
    bool is_known;
    uint64_t value;
};

struct site {
    struct eltool_call public;
    unsigned size; /* of the instruction */
    unsigned displacement_size;
    uint32_t symbol;              /* that fills a slot, or 0 */
    struct constant arguments[3]; /* after find_arguments */
};

struct call_search {
    struct arena *arena;
    struct object *object;
    const char *name; /* or NULL, for the function that starts at `address` */
    uint64_t address;
    bool slots_only;
    bool with_clones; /* whose parameters can differ, so that a hook must leave them alone */
    struct eltool_calls result;

    address_list slots, plt_slots, stubs, definitions, resolvers; /* each is sorted */
    address_list clones;                                          /* likewise */
    address_list got_starts, got_ends;                            /* of the sections, also sorted */
    LIST(struct code) code;
    address_list starts; /* where an instruction is known to start, sorted */
    LIST(struct site) sites;
};

/* calls.c. Fills in the sites, sorted by address. */
bool find_calls(struct call_search *search, struct eltool_error *error);

/* arguments.c. Fills in the first two arguments of the calls that were found. */
bool find_arguments(struct call_search *search, struct eltool_error *error);

/* code.c */
void find_code(struct call_search *search);
void sort_addresses(address_list addresses);
/* The last address in the list that is not above `address`, or 0. */
uint64_t last_up_to(address_list addresses, uint64_t address);

static inline bool has_address(address_list addresses, uint64_t address)
{
    return address && last_up_to(addresses, address) == address;
}

static inline bool is_instruction(enum eltool_call_kind kind)
{
    return kind != ELTOOL_GOT_SLOT && kind != ELTOOL_RUNTIME_LOOKUP;
}

struct site *add_site(struct call_search *search, enum eltool_call_kind kind, uint64_t address);
/* Notes a call or jump to an address, if that is a stub, a definition or a clone. */
struct site *add_branch(struct call_search *search, uint64_t address, uint64_t target, bool tail,
                        bool conditional);

/* Each machine makes two passes: one for the stubs, and one for the sites. */
bool decode_x86_64(struct call_search *search, struct eltool_error *error);
void decode_aarch64(struct call_search *search);

/* aarch64.c */
uint32_t aarch64_word(const unsigned char *bytes);
uint64_t signed_field(uint32_t word, unsigned low, unsigned bits);
/* A bit for each general register that the instruction overwrites, unless it is a branch. */
uint32_t aarch64_written(uint32_t word);

/* lookups.c */
void find_runtime_lookup(struct call_search *search);
/* The address of a string that the file holds, or 0. */
uint64_t find_string(const struct object *object, const char *text);
/* Whether the file seems to take the function from NVIDIA's cuGetProcAddress. */
bool asks_driver_for(const struct object *object, const char *name, struct arena *arena);

#endif

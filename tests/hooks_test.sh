#!/bin/bash
# Hooks in a live process.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"

HOOK='int (*original)(int);
    int replacement(int n) { return original(n) + 100; }
    const struct eltool_hook *try_hook(const void *object, const char *name, unsigned flags)
    { return eltool_hook_install(object, name, replacement, (void **)&original, flags, &error); }
    /* `ask` gives 2 * n through the function `name`. */
    struct eltool_hook cycle(int (*ask)(int), const char *name, unsigned flags) {
        const struct eltool_hook *hook = try_hook(ask, name, flags);
        CHECK(hook && ask(1) == 102 && ask(2) == 104 && !mapped("rwx"));
        struct eltool_hook counts = *hook;
        CHECK(eltool_hook_remove(hook, &error) && ask(3) == 6);
        return counts;
    }'
USER='int twice(int); int ask(int n) { return twice(n); }'
TWICE='__attribute__((noinline)) int twice(int n) { return 2 * n; }'

test_a_call_through_the_plt() {
    on_x86_64 || return 0
    local options
    library libtwice.so "$TWICE"
    for options in -Wl,-z,lazy -Wl,-z,now '-Wl,-z,lazy,-z,ibtplt -fcf-protection' '-fuse-ld=lld'; do
        # shellcheck disable=SC2086 # a list of words
        library user.so "$USER" ./libtwice.so RUNPATH='$ORIGIN' $options
        host "$HOOK"'int main(void) {
            void *handle = dlopen("./user.so", RTLD_LAZY);
            for (int bound = 0; bound < 2; bound++)
                CHECK(cycle(dlsym(handle, "ask"), "twice", 0).slots == 1 && original == dlsym(handle, "twice"));
            CHECK(cycle(symbol(load("user.so", NULL), "ask"), "twice", 0).slots == 1);
        }'
    done
}

test_the_original_of_a_lazy_slot_is_the_loaders_choice() {
    on_x86_64 || return 0
    library stranger.so 'int twice(int n) { return -1; }'
    library libinner.so "$USER int twice(int n) { return -2; }" -Wl,-z,lazy
    library libmiddle.so '' ./libinner.so RUNPATH='$ORIGIN'
    library outer.so "$TWICE" ./libmiddle.so RUNPATH='$ORIGIN'
    library libv.so "$TWICE"
    library bare.so "$USER" ./libv.so RUNPATH='$ORIGIN' -Wl,-z,lazy
    library libv.so 'int f1(int n) { return 2 * n; } int f2(int n) { return -3; }
        __asm__(".symver f1, twice@V1; .symver f2, twice@@V2");' VERSIONS='V1 { twice; }; V2 { twice; } V1;'
    host "$HOOK"'int main(void) {
        dlopen("./stranger.so", RTLD_LAZY);
        void *outer = dlopen("./outer.so", RTLD_LAZY), *bare = dlopen("./bare.so", RTLD_LAZY);
        CHECK(chdir("/") == 0);
        cycle(dlsym(outer, "ask"), "twice", 0);
        cycle(dlsym(bare, "ask"), "twice", 0);
    }'
}

test_a_call_without_a_plt_under_full_relro() {
    on_x86_64 || return 0
    library libtwice.so "$TWICE"
    library user.so "$USER" ./libtwice.so RUNPATH='$ORIGIN' -fno-plt -Wl,-z,relro,-z,now
    host "$HOOK"'int main(void) {
        Dl_info info;
        int (*ask)(int) = dlsym(dlopen("./user.so", RTLD_LAZY), "ask");
        dladdr(ask, &info);
        const struct eltool_hook *hook = try_hook(ask, "twice", 0);
        CHECK(hook && *(void **)(info.dli_fbase + SLOT) == replacement && !strcmp(rights_at(info.dli_fbase + SLOT), "r--p"));
        CHECK(ask(1) == 102 && eltool_hook_remove(hook, &error) && ask(1) == 2);
        CHECK(!strcmp(rights_at(info.dli_fbase + SLOT), "r--p"));
    }' -DSLOT="0x$(readelf -rW user.so | awk '/GLOB_DAT.* twice/ { print $1 }')"
}

test_a_program_that_takes_the_address() {
    on_x86_64 || return 0
    local options
    library libtwice.so "$TWICE"
    for options in '-fPIE -pie' '-fno-pie -no-pie'; do
        # shellcheck disable=SC2086 # a list of words
        plain_host "$HOOK$USER"'void *volatile kept;
            int main(void) { kept = twice; cycle(ask, "twice", 0); cycle(ask, "twice", 0); }' \
            ./libtwice.so -Wl,-rpath,"$PWD",-z,lazy $options
    done
}

test_a_direct_call_inside_a_program() {
    on_x86_64 || return 0
    library far.so 'int (*original)(int); int far(int n) { return original(n) + 1000; }'
    host "$HOOK$TWICE"'int ask(int n) { return twice(n); }
    int main(void) {
        FAILS(try_hook(NULL, "twice", 0), ELTOOL_NOT_FOUND, "has no slot for twice");
        struct eltool_hook counts = cycle(ask, "twice", ELTOOL_HOOK_DIRECT_CALLS);
        CHECK(counts.direct_calls == 1 && counts.slots == 0 && original == twice);
        void *handle = dlopen("./far.so", RTLD_NOW), *far = dlsym(handle, "far");
        CHECK(labs((char *)far - (char *)ask) > INT32_MAX);
        const struct eltool_hook *hook = eltool_hook_install(NULL, "twice", far, dlsym(handle, "original"), ELTOOL_HOOK_DIRECT_CALLS, &error);
        CHECK(hook && ask(1) == 1002 && !strcmp(rights_at(ask), "r-xp"));
        CHECK(eltool_hook_remove(hook, &error) && ask(1) == 2 && !strcmp(rights_at(ask), "r-xp"));
    }' -O0
}

test_hooks_on_one_function_come_off_in_order() {
    on_x86_64 || return 0
    library libtwice.so "$TWICE"
    library user.so "$USER" ./libtwice.so RUNPATH='$ORIGIN'
    host "$HOOK"'int (*below)(int); int negate(int n) { return -below(n); }
    int main(void) {
        void *handle = dlopen("./user.so", RTLD_LAZY);
        int (*ask)(int) = dlsym(handle, "ask");
        const struct eltool_hook *first = try_hook(ask, "twice", 0);
        FAILS(try_hook(ask, "twice", 0), ELTOOL_REFUSED, "already calls that function");
        const struct eltool_hook *second = eltool_hook_install(ask, "twice", negate, (void **)&below, 0, &error);
        dlclose(handle);
        FAILS(eltool_hook_remove(first, &error), ELTOOL_REFUSED, "hooked again");
        CHECK(ask(1) == -102 && eltool_hook_remove(second, &error) && ask(1) == 102);
        CHECK(eltool_hook_remove(first, &error) && !mapped("user.so"));
    }'
}

test_hooks_come_and_go_while_threads_call() {
    on_x86_64 || return 0
    library libtwice.so "$TWICE"
    library slot.so "$USER" ./libtwice.so RUNPATH='$ORIGIN' -Wl,-z,now
    library direct.so "static $TWICE $USER"
    host "$HOOK"'int (*ask)(int); _Atomic int done;
    int constant(int n) { return 102; }
    void *work(void *index) {
        for (int round = 0; !index && round < 200; round++) {
            const struct eltool_hook *hook = eltool_hook_install(ask, "twice", constant, NULL, ELTOOL_HOOK_DIRECT_CALLS, &error);
            CHECK(hook && ask(1) == 102 && eltool_hook_remove(hook, &error));
        }
        done |= !index;
        while (!done)
            CHECK(ask(1) % 100 == 2);
        return NULL;
    }
    int main(void) {
        for (int i = 0; i < 2; i++, done = 0) {
            ask = dlsym(dlopen(i ? "./slot.so" : "./direct.so", RTLD_NOW), "ask");
            on_threads(3, work);
        }
    }'
}

test_what_cannot_be_hooked_is_refused() {
    on_x86_64 || return 0
    library short.so "int data; static $TWICE $USER int get(void) { return data; }" -O2
    library other.so "$TWICE"
    cp short.so gone.so
    host "$HOOK"'int main(void) {
        void *ask = dlsym(dlopen("./short.so", RTLD_NOW), "ask"), *gone = dlsym(dlopen("./gone.so", RTLD_NOW), "ask");
        FAILS(try_hook(ask, "twice", ELTOOL_HOOK_DIRECT_CALLS), ELTOOL_REFUSED, "only by short jumps");
        FAILS(try_hook(ask, "data", 0), ELTOOL_REFUSED, "data is a variable");
        FAILS(try_hook(ask, "absent", 0), ELTOOL_NOT_FOUND, "no slot for absent");
        FAILS(try_hook(&ask, "twice", 0), ELTOOL_INVALID, "no loaded object");
        rename("other.so", "gone.so");
        FAILS(try_hook(gone, "twice", 0), ELTOOL_REFUSED, "no longer the file that was loaded");
    }'
}

. shunit2

#!/bin/bash
# Private copies of a library. Where dlopen can do the same thing, it is the judge.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"

STATE='int global = 5; __thread int mine = 7; static __thread char cleared[64] __attribute__((aligned(64)));
    int add(long n) { global += n; mine += n; return (long)cleared % 64 + cleared[9]++; }'
SAY='#include <stdio.h>
    #define SAY(when, ...) __attribute__((when(__VA_ARGS__))) static void when##__VA_ARGS__(void) { puts(__FILE_NAME__ #when #__VA_ARGS__); }'

cxx_library() {
    compiler='g++ -x c++' library "$1" "$2" -x none "${@:3}"
}

test_a_hundred_copies_share_no_state() {
    on_x86_64 || return 0
    local dialect
    for dialect in gnu gnu2; do
        library state.so "$STATE" -O2 -mtls-dialect=$dialect
        host 'struct eltool_copy *copies[100]; struct eltool_plan *plan; pthread_barrier_t all;
        void *work(void *i) {
            long n = (long)i;
            struct eltool_copy *own = copies[n] = eltool_copy_load(plan, NULL, &error);
            for (int round = 0; round < 100; round++)
                CHECK(own && CALL(own, "add", n) == round);
            pthread_barrier_wait(&all);
            for (long other = 0; other < 100; other++) {
                CHECK(*(int *)symbol(copies[other], "global") == 5 + 100 * other);
                CHECK(*(int *)symbol(copies[other], "mine") == 7 + (other == n ? 100 * n : 0));
            }
            pthread_barrier_wait(&all);
            eltool_copy_unload(own);
            return NULL;
        }
        int main(void) {
            plan = plan_of("./state.so");
            pthread_barrier_init(&all, NULL, 100);
            on_threads(100, work);
            eltool_plan_close(plan);
            CHECK(!mapped("state.so"));
        }'
    done
}

test_a_copy_keeps_its_state_beside_the_systems_own() {
    on_x86_64 || return 0
    library state.so "$STATE"
    host 'int main(void) {
        int *shared = dlsym(dlopen("./state.so", RTLD_NOW | RTLD_GLOBAL), "global");
        for (int again = 0; again < 2; again++) {
            struct eltool_copy *copy = load("state.so", NULL);
            CHECK(CALL(copy, "add", 3) == 0 && *(int *)symbol(copy, "mine") == 10);
            CHECK(*(int *)symbol(copy, "global") == 8 && *shared == 5);
            eltool_copy_unload(copy);
        }
    }'
}

test_a_descriptor_keeps_every_register() {
    on_x86_64 || return 0
    library sum.so '__thread double bias[1000] = {1};
        double sum(long a, long b, long c, long d, long e, long f, double x, double y)
        { return bias[a] * x + y * (a + b + c + d + e + f); }' -O2 -mtls-dialect=gnu2
    host 'int main(void) {
        double (*sum)(long, long, long, long, long, long, double, double) = symbol(load("sum.so", NULL), "sum");
        CHECK(sum(0, 1, 2, 4, 8, 16, 0.5, 2) == 62.5 && sum(0, 1, 2, 4, 8, 16, 0.5, 2) == 62.5);
    }'
}

test_the_tls_of_shared_libraries_is_shared() {
    on_x86_64 || return 0
    local option
    library libearly.so '__thread int pad = 1, early = 2;'
    library liblate.so '__thread int pad2 = 1, late = 3;'
    for option in -mtls-dialect=gnu -mtls-dialect=gnu2 -ftls-model=initial-exec; do
        library user.so 'extern __thread int early __attribute__((used)); int *get_early(void) { return &early; }
            extern __thread int late __attribute__((tls_model("global-dynamic"))); int *get_late(void) { return &late; }' \
            $option ./libearly.so ./liblate.so RUNPATH='$ORIGIN'
        host 'extern __thread int early; struct eltool_copy *copy;
        void *work(void *unused) {
            CHECK(((int *(*)(void))symbol(copy, "get_early"))() == &early);
            CHECK(((int *(*)(void))symbol(copy, "get_late"))() == dlsym(dlopen("liblate.so", RTLD_NOW), "late"));
            return NULL;
        }
        int main(void) { copy = load("user.so", NULL); work(NULL); on_threads(2, work); }' \
            ./libearly.so -Wl,-rpath,"$PWD"
    done
}

test_thread_local_objects_are_destroyed() {
    on_x86_64 || return 0
    cxx_library local.so '#include <cstdio>
        struct Loud { const char *name; ~Loud() { std::puts(name); } };
        static Loud global{"global"}; thread_local Loud local;
        extern "C" int touch(const char *name) { local.name = name; return 0; }'
    host 'struct eltool_copy *copy;
    void *leave(void *unused) { CALL(copy, "touch", "left"); return NULL; }
    pthread_barrier_t step;
    void *stay(void *unused) {
        CALL(copy, "touch", "stayed");
        pthread_barrier_wait(&step);
        pthread_barrier_wait(&step);
        return NULL;
    }
    int main(void) {
        pthread_t thread;
        copy = load("local.so", NULL);
        on_threads(1, leave);
        pthread_barrier_init(&step, NULL, 2);
        pthread_create(&thread, NULL, stay, NULL);
        pthread_barrier_wait(&step);
        CALL(copy, "touch", "unloader");
        eltool_copy_unload(copy);
        CHECK(mapped("local.so"));
        pthread_barrier_wait(&step);
        pthread_join(thread, NULL);
        CHECK(!mapped("local.so"));
    }'
    same 'left|unloader|stayed|global' cat out
}

test_a_copy_that_is_ahead_keeps_its_thread_local_objects() {
    on_x86_64 || return 0
    cxx_library libbelow.so '#include <cstdio>
        struct Loud { ~Loud() { std::puts("destroyed"); } }; thread_local Loud local;
        extern "C" int touch(void) { return !&local + std::puts("used"); }'
    library user.so 'int touch(void); int ask(void) { return touch(); }' ./libbelow.so
    host 'int main(void) {
        struct eltool_copy *below = load("libbelow.so", NULL), *user = load("user.so", OPTIONS(&below, 1));
        CALL(user, "ask", 0);
        eltool_copy_unload(below);
        CALL(user, "ask", 0);
        eltool_copy_unload(user);
        CHECK(!mapped("libbelow.so"));
    }'
    same 'used|used|destroyed' cat out
}

test_thread_keys_end_with_their_copy() {
    on_x86_64 || return 0
    cxx_library keyed.so '#include <cstdio>
        #include <pthread.h>
        struct Loud { ~Loud() { std::puts("local"); } }; thread_local Loud local;
        extern "C" int touch(void) {
            pthread_key_t key;
            return pthread_key_create(&key, [](void *) { std::puts("key"); }) || pthread_setspecific(key, &local);
        }'
    host 'struct eltool_copy *copy; pthread_barrier_t step;
    void *work(void *index) {
        CHECK(!index || CALL(copy, "touch", 0) == 0);
        pthread_barrier_wait(&step);
        if (!index)
            eltool_copy_unload(copy);
        pthread_barrier_wait(&step);
        return NULL;
    }
    void *cycle(void *unused) {
        for (int round = 0; round <= PTHREAD_KEYS_MAX; round++) {
            CHECK(CALL(copy = load("keyed.so", NULL), "touch", 0) == 0);
            eltool_copy_unload(copy);
        }
        return NULL;
    }
    int main(void) {
        copy = load("keyed.so", NULL);
        pthread_barrier_init(&step, NULL, 2);
        on_threads(2, work);
        CHECK(!mapped("keyed.so"));
        on_threads(1, cycle);
    }' -include limits.h
    same 'local|key|local' uniq out
}

test_a_library_that_must_stay_does() {
    on_x86_64 || return 0
    library stays.so "$SAY"$'\n SAY(destructor, 200)' -Wl,-z,nodelete
    host 'int main(void) { dlclose(dlopen("./stays.so", RTLD_NOW)); printf("%d\n", !!mapped("stays.so")); }'
    mv out real
    host 'int main(void) { eltool_copy_unload(load("stays.so", NULL)); printf("%d\n", !!mapped("stays.so")); }'
    same "$(cat real)" cat out
    assertContains "$(readelf -d "$BUILD/libeltool.so")" NODELETE
}

test_copies_work_around_a_fork() {
    on_x86_64 || return 0
    library state.so "$STATE"
    plain_host '#include <sys/wait.h>
    struct eltool_copy *copy; _Atomic int done;
    void touch(void) { CALL(copy, "add", 0); }
    void *work(void *index) {
        for (int round = 0, status; !index && round < 200; round++) {
            if (!fork())
                alarm(20), touch(), _exit(0);
            CHECK(wait(&status) > 0 && status == 0);
        }
        for (done |= !index; !done;)
            symbol(copy, "add");
        return NULL;
    }
    int main(void) {
        alarm(100);
        pthread_atfork(touch, NULL, NULL);
        copy = load("state.so", NULL);
        on_threads(2, work);
    }'
}

test_constructors_and_destructors_run_as_under_dlopen() {
    on_x86_64 || return 0
    library libbelow.so "$SAY"$'\n SAY(constructor, 300) SAY(destructor, 300)'
    library order.so "$SAY"'
        SAY(constructor, 202) SAY(constructor, 201) SAY(destructor, 201) SAY(destructor, 202)
        void last(void) { puts("fini"); } void leave(void) { puts("atexit"); }
        void first(int argc, char **argv, char **envp) { printf("%d %s %d\n", argc, *argv, !!*envp); atexit(leave); }' \
        -Wl,-init=first,-fini=last ./libbelow.so RUNPATH='$ORIGIN'
    host 'int main(void) { void *h = dlopen("./order.so", RTLD_NOW); puts("in"); dlclose(h); puts("out"); }'
    says out '1 ./host 1'
    mv out real
    host 'int main(void) { void *c = load("order.so", NULL); puts("in"); eltool_copy_unload(c); puts("out"); }'
    same "$(cat real)" cat out
    host 'int main(void) { dlopen("./order.so", RTLD_NOW); puts("in"); }'
    mv out real
    host 'int main(void) { load("order.so", NULL); puts("in"); }'
    same "$(cat real)" cat out
}

test_versions_bind_as_they_were_linked() {
    on_x86_64 || return 0
    library libv.so 'int f(void) { return 0; }'
    library bare.so 'int f(void); int ask(void) { return f(); }' ./libv.so RUNPATH='$ORIGIN'
    library libv.so 'int f1(void) { return 1; } int f2(void) { return 2; }
        __asm__(".symver f1, f@V1; .symver f2, f@@V2");' VERSIONS='V1 { f; }; V2 { f; } V1;'
    library old.so 'int f(void); __asm__(".symver f, f@V1"); int ask(void) { return f(); }' ./libv.so RUNPATH='$ORIGIN'
    library new.so 'int f(void); int ask(void) { return f(); }' ./libv.so RUNPATH='$ORIGIN'
    host 'int main(void) {
        struct eltool_copy *v = load("libv.so", NULL);
        const char *users[] = {"./bare.so", "./old.so", "./new.so"};
        CHECK(CALL(v, "f", 0) == 2 && CALL(v, "f@V1", 0) == 1 && CALL(v, "f@@V2", 0) == 2);
        for (int i = 0; i < 3; i++) {
            int shared = CALL(load(users[i], NULL), "ask", 0);
            CHECK(shared == ((int (*)(void))dlsym(dlopen(users[i], RTLD_NOW), "ask"))());
            CHECK(shared == (i < 2 ? 1 : 2));
            CHECK(shared == CALL(load(users[i], OPTIONS(.ahead = &v, .ahead_count = 1)), "ask", 0));
        }
    }'
}

test_resolvers_packed_relocations_and_relro() {
    on_x86_64 || return 0
    library mixed.so '#include <string.h>
        static int nine(void) { return 9; } static void *pick(void) { return strlen(getenv("PATH")) ? nine : 0; }
        int open_one(void) __attribute__((ifunc("pick"))); static int closed(void) __attribute__((ifunc("pick")));
        int a, b; static int c; int *const table[] = {&c, &c + 1, &c + 2, &a}; char large[1 << 20];
        int ask(void) { return open_one() + closed() + (table[2] == &c + 2) + (table[3] == &a) + large[99999]; }' \
        -include stdlib.h -Wl,-z,pack-relative-relocs,-z,relro,-z,now,-z,max-page-size=0x200000
    assertContains "$(readelf -d mixed.so)" RELR
    host 'int main(void) {
        struct eltool_copy *copy = load("mixed.so", NULL);
        CHECK(CALL(copy, "ask", 0) == 20 && CALL(copy, "open_one", 0) == 9);
        CHECK(!strcmp(rights_at(symbol(copy, "table")), "r--p") && !strcmp(rights_at(symbol(copy, "ask")), "r-xp"));
        CHECK(!strcmp(rights_at(symbol(copy, "large") + 99999), "rw-p") && !mapped("rwx"));
        CHECK(eltool_copy_bias(copy) % 0x200000 == 0);
    }'
}

test_a_missing_symbol_is_an_error_unless_it_is_weak() {
    on_x86_64 || return 0
    library weak.so 'int absent(void) __attribute__((weak)); int ask(void) { return !absent && puts(""); }'
    host 'int main(void) {
        struct eltool_copy *copy = load("weak.so", NULL);
        void *address = copy;
        CHECK(CALL(copy, "ask", 0) && !dlerror());
        CHECK(eltool_copy_symbol(copy, "absent", ELTOOL_SYMBOL_WEAK, &address, &error) && !address);
        FAILS(eltool_copy_symbol(copy, "puts", 0, &address, &error), ELTOOL_NOT_FOUND, "does not export puts");
        CHECK(eltool_copy_symbol(copy, "ask@V", 0, &address, &error) == !!dlvsym(dlopen("./weak.so", RTLD_NOW), "ask", "V"));
        FAILS(eltool_copy_symbol(copy, "ask", 64, &address, &error), ELTOOL_INVALID, "newer libeltool");
    }'
}

test_copies_ahead_and_overrides() {
    on_x86_64 || return 0
    library hidden/libstate.so "$STATE"
    library user.so 'extern int global; extern __thread int mine; int add(long), from_host(void);
        int own(void) { return 1; } int ask(long n) { add(n); return global * 100 + mine; }
        int both(void) { return own() * 10 + from_host(); }' hidden/libstate.so
    host 'int two(void) { return 2; } int from_host(void) { return 3; }
    int main(void) {
        struct eltool_copy *below[] = {load("hidden/libstate.so", NULL), load("hidden/libstate.so", NULL)};
        struct eltool_override overrides[] = {{"own", two}, {"from_host", two}, {"mine", two}};
        FAILS(try_load("user.so", NULL), ELTOOL_REFUSED, "libstate.so");
        FAILS(try_load("user.so", OPTIONS(below, 1, overrides, 3)), ELTOOL_INVALID, "mine is thread-local");
        struct eltool_copy *a = load("user.so", OPTIONS(below, 2)), *b = load("user.so", OPTIONS(below + 1, 1, overrides, 2));
        eltool_copy_unload(below[0]);
        eltool_copy_unload(below[1]);
        CHECK(CALL(a, "ask", 1) == 608 && CALL(b, "ask", 2) == 709);
        CHECK(CALL(a, "both", 0) == 13 && CALL(b, "both", 0) == 22);
        eltool_copy_unload(a);
        eltool_copy_unload(b);
        CHECK(!mapped("libstate.so"));
    }' -rdynamic
}

test_dependencies_are_found_by_the_search_and_shared() {
    on_x86_64 || return 0
    library far/libdeep.so 'int count;'
    library near/libmiddle.so 'extern int count; int next(void) { return ++count; }' far/libdeep.so
    library top.so 'int next(void); int ask(void) { return next(); }' near/libmiddle.so RUNPATH='$ORIGIN/near'
    host 'int main(void) {
        FAILS(try_load("top.so", NULL), ELTOOL_REFUSED, "libdeep.so");
        struct eltool_plan *plan = eltool_plan_open("top.so", &(struct eltool_plan_options){sizeof(struct eltool_plan_options), "far"}, &error);
        struct eltool_copy *a = eltool_copy_load(plan, NULL, &error), *b = eltool_copy_load(plan, NULL, &error);
        eltool_plan_close(plan);
        CHECK(a && b && CALL(a, "ask", 0) == 1 && CALL(b, "ask", 0) == 2);
        eltool_copy_unload(a);
        eltool_copy_unload(b);
        CHECK(!mapped("libdeep.so") && !mapped("libmiddle.so"));
    }'
}

test_dependencies_that_only_load_together() {
    on_x86_64 || return 0
    library far/libdeep.so 'int deep(void) { return 1; }' SONAME=
    library far/libleft.so 'int deep(void), right(void); int left(void) { return deep() + right(); }' -Lfar -ldeep
    library far/libright.so 'int right(void) { return 2; }'
    library far/libbroken.so 'int absent(void); int broken(void) { return absent(); }'
    library top.so 'int left(void); int ask(void) { return left(); }' -Lfar -lleft -lright RPATH='$ORIGIN/far'
    library bad.so '' -Lfar -lleft -lbroken -lright RPATH='$ORIGIN/far'
    host 'int main(void) {
        FAILS(try_load("bad.so", NULL), ELTOOL_REFUSED, "undefined symbol: absent");
        for (int again = 0; again < 2; again++) {
            struct eltool_copy *copy = load("top.so", NULL);
            CHECK(CALL(copy, "ask", 0) == 3 && !mapped("memfd"));
            eltool_copy_unload(copy);
            CHECK(!mapped("/far/"));
        }
    }'
}

test_what_cannot_work_is_refused_before_any_code_runs() {
    on_x86_64 || return 0
    local loud=$SAY$'\n SAY(constructor, 200)\n'
    library libloud.so "$loud"
    library tls.so "$loud __thread int t; int f(void) { return t; }" -ftls-model=initial-exec ./libloud.so RUNPATH='$ORIGIN'
    library text.so "$loud"'int v; __asm__(".text; .quad v");' -Wl,-z,notext
    library rwx.so "$loud"'__asm__(".section .both, \"awx\"; nop");' -Wl,--no-warn-rwx-segments
    library stack.so "$loud" -Wl,-z,execstack
    library closed.so "$loud" -Wl,-z,nodlopen
    library orphan.so "$loud" ./libloud.so +libabsent.so RUNPATH='$ORIGIN'
    library libround.so "$loud" +cycle.so RUNPATH='$ORIGIN'
    library cycle.so "$loud" ./libround.so RUNPATH='$ORIGIN'
    library lacking.so "$loud int absent(void); int f(void) { return absent(); }"
    foreign_library foreign.so
    cxx_library endless.so 'void *__dso_handle; void f() { throw 1; }' -nostartfiles
    host 'int main(void) {
        FAILS(try_load("tls.so", NULL), ELTOOL_REFUSED, "initial-exec TLS");
        FAILS(try_load("text.so", NULL), ELTOOL_REFUSED, "text relocations");
        FAILS(try_load("rwx.so", NULL), ELTOOL_REFUSED, "writable and executable");
        FAILS(try_load("stack.so", NULL), ELTOOL_REFUSED, "executable stack");
        FAILS(try_load("closed.so", NULL), ELTOOL_REFUSED, "nodlopen");
        FAILS(try_load("orphan.so", NULL), ELTOOL_REFUSED, "libabsent.so");
        FAILS(try_load("cycle.so", NULL), ELTOOL_REFUSED, "needed in turn by");
        FAILS(try_load("lacking.so", NULL), ELTOOL_REFUSED, "uses absent");
        FAILS(try_load("endless.so", NULL), ELTOOL_REFUSED, "no end mark");
        FAILS(try_load("foreign.so", NULL), ELTOOL_UNSUPPORTED, "x86-64 with glibc");
        FAILS(try_load("host", NULL), ELTOOL_WRONG_KIND, "is a program");
        CHECK(!try_load(LOADER, NULL) && !mapped("libloud.so") && !mapped("lacking.so"));
    }' -DLOADER="\"$LOADER\""
    same '' cat out
}

test_no_page_is_ever_writable_and_executable() {
    on_x86_64 || return 0
    library state.so "$STATE"'static int __attribute__((noinline)) inner(void) { return 1; } int outer(void) { return inner(); }'
    host '#include <sys/mman.h>
    int seen; int two(void) { return 2; } void *__real_mmap();
    void watch(int rights) { seen |= rights; CHECK(!(rights & PROT_WRITE && rights & PROT_EXEC)); }
    void *__wrap_mmap64(void *at, size_t size, int rights, int flags, int file, off_t offset)
    { watch(rights); return mmap(at, size, rights, flags, file, offset); }
    int __wrap_mprotect(void *at, size_t size, int rights) { watch(rights); return __real_mprotect(at, size, rights); }
    int main(void) {
        struct eltool_copy *copy = load("state.so", NULL);
        const struct eltool_hook *hook = eltool_hook_install(symbol(copy, "outer"), "inner", two, NULL, ELTOOL_HOOK_DIRECT_CALLS, &error);
        CHECK(hook && CALL(copy, "outer", 0) == 2 && eltool_hook_remove(hook, &error));
        CHECK(seen == (PROT_READ | PROT_WRITE | PROT_EXEC));
    }' -Wl,--wrap=mmap64,--wrap=mprotect
}

test_zlib_round_trips_data() {
    on_x86_64 || return 0
    host '#include <zlib.h>
    #define IN(copy, function) ((__typeof__(&function))symbol(copy, #function))
    int main(void) {
        struct eltool_copy *a = load(LIBRARY, NULL), *b = load(LIBRARY, NULL);
        static unsigned char text[99999], packed[99999], back[99999];
        uLongf size = sizeof packed, length = sizeof back;
        for (size_t i = 0; i < sizeof text; i++)
            text[i] = i * i % 251;
        CHECK(IN(a, compress)(packed, &size, text, sizeof text) == Z_OK && size < 9999);
        CHECK(IN(b, uncompress)(back, &length, packed, size) == Z_OK && !memcmp(text, back, sizeof text));
    }' -DLIBRARY="\"$(gcc -print-file-name=libz.so)\""
}

test_two_copies_of_sqlite_have_their_own_settings() {
    on_x86_64 || return 0
    host '#include <sqlite3.h>
    #define IN(copy, function) ((__typeof__(&function))symbol(copy, #function))
    int print(void *unused, int count, char **values, char **names) { return puts(*values) < 0; }
    int main(void) {
        struct eltool_copy *copies[] = {load(LIBRARY, NULL), load(LIBRARY, NULL)};
        for (int i = 0; i < 2; i++)
            IN(copies[i], sqlite3_soft_heap_limit64)(7000000 + i);
        for (int i = 0; i < 2; i++) {
            sqlite3 *db;
            CHECK(IN(copies[i], sqlite3_open)(":memory:", &db) == SQLITE_OK);
            CHECK(IN(copies[i], sqlite3_exec)(db, "create table t(n); insert into t values (2), (40);"
                "select sum(n) from t; pragma soft_heap_limit", print, NULL, NULL) == SQLITE_OK);
            IN(copies[i], sqlite3_close)(db);
            IN(copies[i], sqlite3_shutdown)();
            eltool_copy_unload(copies[i]);
        }
    }' -DLIBRARY="\"$(gcc -print-file-name=libsqlite3.so)\""
    same '42|7000000|42|7000001' cat out
}

THROWER='#include <stdexcept>
    #include <vector>
    struct Count { int *n; ~Count() { ++*n; } };
    extern "C" int fling(int *n) { Count count{n}; return std::vector<int>().at(3); }
    extern "C" int field(int (*other)(int *)) {
        int n = 0;
        try { Count count{&n}; (other ? other : fling)(&n); } catch (const std::out_of_range &) { return n; }
        return -1;
    }'

test_exceptions_pass_through_copies() {
    # ASan cannot throw in a program that starts without libstdc++, which is the case to try.
    on_x86_64 || return 0
    cxx_library shared.so "$THROWER"
    cxx_library static.so "$THROWER" -static-libgcc -static-libstdc++
    plain_host 'int main(void) {
        for (int again = 0; again < 3; again++) {
            struct eltool_copy *a = load("shared.so", NULL), *b = load("shared.so", NULL), *c = load("static.so", NULL);
            int (*field)(void *) = dlsym(dlopen("./shared.so", RTLD_NOW), "field");
            CHECK(CALL(a, "field", 0) == 2 && CALL(a, "field", symbol(b, "fling")) == 2);
            CHECK(field(symbol(b, "fling")) == 2 && CALL(c, "field", 0) == 2);
            eltool_copy_unload(a);
            eltool_copy_unload(b);
        }
    }'
}

test_relocated_words_agree_with_dlopen() {
    on_x86_64 || return 0
    local file
    cxx_library thrower.so "$THROWER"
    with_library same_words "$FIXTURES/same_words.c"
    for file in "$(gcc -print-file-name=libz.so)" "$(gcc -print-file-name=libsqlite3.so)" ./thrower.so; do
        readelf -rW "$file" | awk '/ R_X86_64/ { print $1 }' >offsets
        LD_BIND_NOW=1 expect 0 ./same_words "$file" <offsets
        same '' cat err
        same "$(wc -l <offsets)" cat out
        assertTrue "$file has relocations" '[ -s offsets ]'
    done
}

test_a_thousand_loads_leak_nothing() {
    on_x86_64 || return 0
    cxx_library all.so "$THROWER"'
        thread_local std::vector<int> local; extern "C" int touch(void) { local.resize(9); return 1; }' -mtls-dialect=gnu2
    library lacking.so "$STATE int absent(void); int f(void) { return absent(); }"
    # The sanitizers have a heap and mappings of their own.
    plain_host '#include <malloc.h>
    struct eltool_copy *copy;
    void *work(void *unused) { CHECK(CALL(copy, "touch", 0) && CALL(copy, "field", 0) == 2); return NULL; }
    struct use { size_t heap, mapped, key, descriptor; } after(int rounds) {
        pthread_key_t key;
        while (rounds--) {
            copy = load("all.so", NULL);
            work(NULL);
            on_threads(1, work);
            eltool_copy_unload(copy);
            CHECK(!try_load("lacking.so", NULL));
        }
        CHECK(pthread_key_create(&key, NULL) == 0 && pthread_key_delete(key) == 0);
        struct use use = {mallinfo2().uordblks, mapped(""), key, dup(0)};
        close(use.descriptor);
        return use;
    }
    int main(void) {
        struct use early = after(20), late = after(1000);
        CHECK(late.key == early.key && late.descriptor == early.descriptor && late.mapped == early.mapped);
        /* The smallest leak would add 32 bytes a round. malloc counts what it caches as in use. */
        CHECK(late.heap < early.heap + 8 * 1000);
    }'
}

test_other_systems_get_a_refusal() {
    echo 'int main(void) {
        FAILS(eltool_plan_open("any.so", NULL, &error), ELTOOL_UNSUPPORTED, "x86-64 with glibc");
        FAILS(eltool_hook_install(NULL, "puts", puts, NULL, 0, &error), ELTOOL_UNSUPPORTED, "x86-64 with glibc");
    }' >main.c
    expect 0 cc -D_GNU_SOURCE -I"$TOP/lib" -include "$FIXTURES/host.h" -o other main.c "$TOP"/lib/{exec/elsewhere,base/error,base/arena}.c -lbsd
    expect 0 ./other
}

. shunit2

#!/bin/bash
# --open and --open-global. A real host that makes the same calls judges each rule.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"

# options_for LIBRARY...: sets $options for a host that opens these, +NAME with RTLD_GLOBAL.
options_for() {
    local name
    options=(--host=host)
    for name in "${@:1:$#-1}"; do
        [[ $name == +* ]] && options+=("--open-global=${name#+}") || options+=("--open=$name")
    done
    options+=("${!#}")
}

# opens_alike STATUS LIBRARY...: every command agrees with the real host.
opens_alike() {
    local command
    expect "$1" ./host "${@:2}"
    options_for "${@:2}"
    for command in relocs layout 'check --disable=unused-library' 'symbols --bindings' needed; do
        # shellcheck disable=SC2086 # a command and its option
        expect "$1" eltool $command "${options[@]}"
    done
}

# binds_as_opened LIBRARY...: the symbols whose names start with s, by real paths.
binds_as_opened() {
    options_for "$@"
    LD_DEBUG=bindings ./host "$@" 2>&1 >/dev/null |
        sed -n "s/.*binding file \(.*\) \[0\] to \(.*\) \[0\]: .* symbol .\(s_[^']*\)'.*/\1 \2 \3/p" | real_paths >logged
    assertTrue 'the loader logged its lookups' '[ -s logged ]'
    rows object,provider,symbol symbols --bindings --defined --match='s_*' "${options[@]}" >bound
    assertEquals "bindings after $*" '' "$(real_paths <bound | diff logged -)"
}

real_paths() {
    sed "s|$PWD/||g; s|\./||g" | sort -u
}

USES='int s_f(void); int (*use)(void) = s_f;'
DEFINES='int s_f(void) { return 0; }'

test_only_a_global_library_is_seen_by_later_ones() {
    program host @opens.c
    library libpart.so "$DEFINES"
    library first.so '' +libpart.so RUNPATH='$ORIGIN'
    library user.so "$USES"
    opens_alike 1 ./first.so ./user.so
    says out 'user.so uses s_f, which nothing in its scope defines'
    opens_alike 0 +./first.so ./user.so
    says out './first.so (dlopen, direct)'
    opens_alike 1 ./user.so +./first.so ./libpart.so
}

test_local_plugins_do_not_shadow_each_other() {
    program host @opens.c
    library a.so "$DEFINES $USES"
    library b.so "$DEFINES $USES"
    binds_as_opened ./a.so ./b.so
    same '' rows subject check --enable=hygiene --host=host --open=./a.so b.so
    same '' rows symbol symbols --duplicates --match='s_*' --host=host --open=./a.so b.so
    binds_as_opened +./a.so ./b.so
    same s_f rows subject check --enable=hygiene --host=host --open-global=./a.so b.so
}

test_a_shipped_library_stays_shipped_if_it_was_opened_before() {
    program host @opens.c
    library dist/libpart.so "$DEFINES"
    library dist/user.so "$USES" +libpart.so RUNPATH='$ORIGIN'
    same '' eltool check --host=host --allow-library=libc.so.6 --open-global=dist/libpart.so dist
}

test_a_folder_does_not_hide_a_library_of_its_name() {
    program host @opens.c
    library a.so ''
    mkdir libm.so.6
    opens_alike 0 libm.so.6 ./a.so
}

test_opening_again_can_make_a_library_global() {
    program host @opens.c
    library a.so "$DEFINES $USES"
    library b.so "$DEFINES"
    library user.so "$USES"
    opens_alike 0 ./a.so +./a.so ./user.so
    opens_alike 0 +./a.so ./a.so ./user.so
    binds_as_opened ./a.so +./b.so +./a.so ./user.so
}

test_a_name_that_is_loaded_is_not_sought_again() {
    program host @opens.c
    library old/libimg.so.1 'int s_old;'
    library new/libimg.so.1 "int s_old; $DEFINES"
    library old/addon.so 'extern int s_old; int *use = &s_old;' +libimg.so.1 RUNPATH='$ORIGIN' SONAME=
    library new/addon.so "$USES" +libimg.so.1 RUNPATH='$ORIGIN' SONAME=
    opens_alike 0 new/addon.so old/addon.so
    binds_as_opened new/addon.so old/addon.so
    opens_alike 1 old/addon.so new/addon.so
    opens_alike 1 old/libimg.so.1 new/addon.so
}

test_static_tls_is_shared_by_all_calls() {
    program host @opens.c
    local name
    for name in a b; do
        library $name.so "static __thread char t[1000]; char *$name(void) { return t; }" -ftls-model=initial-exec
    done
    opens_alike 0 ./a.so ./a.so
    opens_alike 1 ./a.so ./b.so
    says out 'static TLS'
}

test_a_unique_symbol_crosses_local_scopes() {
    program host @opens.c
    local source='int s_one = 1; __asm__(".type s_one, @gnu_unique_object"); int *use = &s_one;'
    library a.so "$source"
    library b.so "$source"
    binds_as_opened ./a.so ./b.so
    says logged 'b.so a.so s_one'
}

test_how_a_library_is_named() {
    program host @opens.c RUNPATH='$ORIGIN/lib'
    library lib/libpart.so "$DEFINES"
    library user.so "$USES"
    opens_alike 0 +libpart.so ./user.so
    opens_alike 0 '+$ORIGIN/lib/libpart.so' ./user.so
    opens_alike 1 +libabsent.so ./lib/libpart.so
    opens_alike 1 lib/absent.so ./lib/libpart.so
    echo text >text.so
    opens_alike 1 ./text.so ./lib/libpart.so
    says out 'opens ./text.so, but ./text.so is not ELF'
    cp lib/libpart.so here.so
    same './here.so' rows provider symbols --bindings --match=s_f --host=host --open-global=here.so user.so
    refuses 'go with --host' eltool needed --open=here.so user.so
}

test_nodlopen_counts_only_for_dlopen() {
    library libn.so '' -Wl,-z,nodlopen
    library plugin.so ''
    program host @opens.c
    opens_alike 1 ./libn.so ./plugin.so
    program host @opens.c +libn.so RUNPATH='$ORIGIN'
    opens_alike 0 ./libn.so ./plugin.so
    same taken grep -E 'taken|fatal' <(rows name,outcome needed --explain --host=host plugin.so | sed -n 's/^libn.so //p')
}

test_under_a_root_a_library_is_named_as_the_shell_sees_it() {
    make_root root
    program root/host @opens.c
    library root/opt/a.so '' +libpart.so RUNPATH='$ORIGIN'
    library root/opt/libpart.so "$DEFINES"
    library user.so "$USES"
    ln -s /opt root/link
    same "$PWD/root/opt/libpart.so" rows provider symbols --bindings --match=s_f --root=root --host=root/host \
        --open-global=root/link/a.so user.so
}

test_a_policy_opens_its_libraries_first() {
    program host @opens.c
    library a.so "$DEFINES"
    library b.so "$USES"
    library plugin.so ''
    expect 0 ./host +./a.so ./b.so ./plugin.so
    printf 'host=host\nopen-global=./a.so\n' >policy
    same '' eltool check --open=./b.so --policy=policy plugin.so
}

test_musl_has_the_same_scopes() {
    local compiler=musl-gcc
    program host @opens.c
    library a.so "$DEFINES"
    library user.so "$USES"
    opens_alike 1 ./a.so ./user.so
    opens_alike 0 ./a.so +./a.so ./user.so
}

announcing() {
    echo "int puts(const char *);
        __attribute__((constructor)) static void up_$1(void) { puts(\"up_$1\"); }
        __attribute__((destructor)) static void down_$1(void) { puts(\"down_$1\"); }"
}

# random_graph SOURCE-MAKER: lib0.so to lib6.so, each needing some of those before it.
random_graph() {
    local i k needs
    for i in {0..6}; do
        needs=()
        for ((k = i - 1; k >= 0; k--)); do ((RANDOM % 3)) || needs+=("+lib$k.so"); done
        library "lib$i.so" "$("$1" "$i" "$RANDOM")" "${needs[@]}" RUNPATH='$ORIGIN'
    done
}

random_calls() {
    local i signs=('' '' +)
    calls=()
    for i in {0..2}; do calls+=("${signs[RANDOM % 3]}./lib$((RANDOM % 7)).so"); done
    calls+=("./lib$((RANDOM % 7)).so")
}

sharing_symbols() {
    local k
    echo "int s_own$1; int *own$1 = &s_own$1;"
    for k in {0..3}; do
        if (($2 >> 2 * k & 3)); then echo "extern int s_$k __attribute__((weak));"; else echo "int s_$k;"; fi
        echo "int *use$1_$k = &s_$k;"
    done
}

test_random_calls_bind_as_they_really_do() {
    local seed
    program host @opens.c
    for seed in {1..4}; do
        RANDOM=$seed
        random_graph sharing_symbols
        for _ in {1..8}; do
            random_calls
            binds_as_opened "${calls[@]}"
        done
    done
}

test_random_calls_construct_and_destruct_in_the_real_order() {
    local compiler seed
    for compiler in gcc musl-gcc; do
        for seed in {1..3}; do
            RANDOM=$seed
            random_graph announcing
            program host @opens.c "+lib$((RANDOM % 4)).so" RUNPATH='$ORIGIN'
            for _ in {1..8}; do
                random_calls
                options_for "${calls[@]}"
                same "$(./host "${calls[@]}")" grep -E '^(up|down)_' <(rows symbol layout "${options[@]}")
            done
        done
    done
}

. shunit2

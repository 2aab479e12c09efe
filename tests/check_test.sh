#!/bin/bash
# Each rule of check, on a file that was built with the fault and one that was built without.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"
HERE=RUNPATH='$ORIGIN'
GETRANDOM='long getrandom(void *, long, int); long f(void) { return getrandom(0, 0, 0); }'

test_missing_library_raises_no_flood() {
    library libx.so 'int a, b;'
    program app 'extern int a, b; int *use[] = {&a, &b};' libx.so "$HERE"
    passes app
    rm libx.so
    finds 1 'missing-library libx.so' app
    passes --provided='libx.*' app
    library elsewhere/libx.so 'int a, b;'
    LD_LIBRARY_PATH=elsewhere finds 1 'missing-library libx.so' app
}

test_bad_library() {
    program app '' +libx.so "$HERE"
    echo 'INPUT(libx.so.1)' >libx.so
    finds 1 'bad-library libx.so' app
}

test_missing_version_is_told_once() {
    library libv.so 'int f;' VERSIONS='V2 { f; };'
    program app 'extern int f; int *use = &f;' libv.so "$HERE"
    passes app
    library libv.so 'int f;' VERSIONS='V1 { f; };'
    finds 1 'missing-version V2' app
}

test_missing_symbol() {
    library plugin.so '__attribute__((weak)) int maybe(void); int host_function(void);
        int run(void) { return maybe() + host_function(); }'
    program host @opener.c -rdynamic
    finds 1 'missing-symbol host_function' plugin.so
    passes --host=host plugin.so
    library libx.so 'int number;'
    program app 'extern int number; int get(void) { return number; }' -no-pie -fno-pie libx.so "$HERE"
    library libx.so ''
    finds 1 'missing-symbol number' app
}

test_a_system_library_is_blamed_only_if_it_stops_the_start() {
    make_root root
    local source='void gone(void); void f(void) { gone(); } void g(void) {}'
    library root/usr/lib/libsystem.so "$source" -Wl,-z,lazy,-z,execstack
    program app 'void g(void); void use(void) { g(); }' root/usr/lib/libsystem.so
    passes --root=root app
    library root/usr/lib/libsystem.so "$source" -Wl,-z,now
    finds 1 'missing-symbol gone' --root=root app
}

test_what_is_remembered_of_a_library_holds_only_with_the_same_providers() {
    library lib/libunder.so 'extern int x; int *p = &x;'
    library lib/libgives.so 'int x;'
    program a 'extern int *p; void *use = &p;' lib/libunder.so lib/libgives.so RUNPATH='$ORIGIN/lib'
    program b 'extern int *p; void *use = &p;' lib/libunder.so RUNPATH='$ORIGIN/lib'
    same 'b missing-symbol x' exits 1 rows file,rule,subject check -j1 a b a
}

test_a_library_may_rely_on_the_program_that_loads_it() {
    library dist/lib/libleaf.so 'int leaf;'
    library dist/lib/libmid.so 'extern int leaf; int *mid = &leaf;' dist/lib/libleaf.so
    program dist/bin/app 'extern int *mid; void *use = &mid;' dist/lib/libmid.so RPATH='$ORIGIN/../lib'
    passes dist
    finds 1 'missing-library libleaf.so' dist/lib
}

test_malformed() {
    library good.so 'int puts(const char *); int f(void) { return puts(""); }'
    passes good.so
    cp good.so bad.so && overwrite bad.so $(($(segment_offset good.so LOAD 4) + 48)) 8 0x100000
    finds 1 'malformed PT_LOAD' bad.so
    cp good.so bad.so && overwrite bad.so $(($(section_offset good.so .gnu.hash) + 16)) 8 0
    finds 1 'malformed DT_GNU_HASH' bad.so
    cp good.so bad.so && overwrite bad.so $(($(section_offset good.so .gnu.version) + 2)) 2 77
    finds 1 'malformed DT_VERSYM' bad.so
    cp good.so bad.so && patchelf --remove-needed libc.so.6 bad.so
    finds 1 'malformed libc.so.6' bad.so
    head -c 2000 good.so >bad.so
    finds 1 'malformed bad.so' bad.so
}

test_unsafe_search_path() {
    library libx.so '' RUNPATH='$ORIGIN/a:${ORIGIN}:/b'
    passes libx.so
    library libx.so '' RUNPATH='$ORIGIN::RIGIN/lib'
    finds 1 'unsafe-search-path $ORIGIN::RIGIN/lib|unsafe-search-path RIGIN/lib' libx.so
    library build/liby.so 'int y;' SONAME=
    library libx.so 'extern int y; int *use = &y;' build/liby.so
    finds 1 'unsafe-search-path build/liby.so' libx.so
}

test_executable_stack_text_relocation_and_writable_code() {
    library stack.so '' -Wl,-z,execstack
    library text.so 'int x; __asm__(".text; .balign 8; .quad x");' -Wl,-z,notext
    library code.so '__asm__(".section .patch,\"awx\"; nop");' -Wl,--no-warn-rwx-segments
    finds 1 'writable-code PT_LOAD|executable-stack PT_GNU_STACK|text-relocation DT_TEXTREL' ./*.so
    passes --disable=default ./*.so
}

test_unused_library() {
    library libx.so 'int x;'
    library libunder.so 'extern int x; int *p = &x;'
    program app '' +libx.so +libdl.so.2 +libpthread.so.0 +librt.so.1 "$HERE"
    finds 0 'unused-library libx.so' --enable=hygiene app
    finds 1 'unused-library libx.so' --enable=hygiene --fail-on=warning app
    finds 1 'unused-library libx.so' --enable=unused-library app
    program app 'extern int *p; void *use = &p;' libunder.so libx.so "$HERE"
    passes --enable=hygiene app
}

test_duplicate_symbol() {
    local harmless='__attribute__((weak)) int soft; void *new(void) __asm__("_Znwm"); void *new(void) { return 0; }'
    library liba.so "int a, twice; $harmless" VERSIONS='V { *; };'
    library libb.so "int b; $harmless" VERSIONS='V { *; };'
    program app 'extern int a, b; int get(void) { return a + b; }' -no-pie -fno-pie liba.so libb.so "$HERE"
    passes --enable=hygiene app
    library libb.so 'int b, twice;' VERSIONS='V { *; };'
    finds 0 'duplicate-symbol twice' --enable=hygiene app
}

test_copy_size() {
    library libx.so 'int table[4];'
    program app 'extern int table[]; int get(void) { return table[0]; }' -no-pie -fno-pie libx.so "$HERE"
    passes app
    library libx.so 'int table[8];'
    finds 0 'copy-size table' app
}

test_static_tls() {
    local source='static __thread char t[1000]; char *NAME(void) { return t; }'
    program host @opener.c
    library libpart.so "${source/NAME/part}"
    passes --enable=hygiene libpart.so
    library libpart.so "${source/NAME/part}" -ftls-model=initial-exec
    overwrite libpart.so $(($(dynamic_offset libpart.so FLAGS) + 8)) 8 0
    finds 0 'static-tls libpart.so' --enable=hygiene libpart.so
    passes --enable=hygiene --host=host libpart.so
    library plugin.so "$source char *part(void); void *use = part;" -ftls-model=initial-exec libpart.so "$HERE"
    expect 1 ./host ./plugin.so
    finds 1 'static-tls plugin.so' --enable=hygiene --host=host plugin.so
    expect 0 eltool check --enable=hygiene plugin.so
    says out 'needs 2000 bytes'
}

test_relocatable() {
    library dist/lib/libx.so 'int x;'
    program dist/bin/app 'extern int x; int *use = &x;' dist/lib/libx.so RUNPATH='$ORIGIN/../lib'
    passes --enable=relocatable dist
    passes --enable=relocatable dist/bin/app
    finds 1 'outside-tree libx.so' --enable=relocatable dist/bin
    mv dist/lib build && patchelf --set-rpath "$PWD/build" dist/bin/app
    passes dist
    finds 1 "absolute-search-path $PWD/build|outside-tree libx.so" --enable=relocatable dist
}

test_hardening_applies_where_it_can() {
    program soft 'int puts(const char *); int f(void) { return puts(""); }' -no-pie -Wl,-z,norelro,-z,lazy
    finds 1 'bind-now DF_BIND_NOW|pie ET_EXEC|relro PT_GNU_RELRO' --enable=hardening soft
    finds 1 'pie ET_EXEC' --enable=hardening --disable=relro,bind-now soft
    program hard '' -pie -fPIE -Wl,-z,relro,-z,now
    program static '' -static
    program go '__asm__(".section .note.go.buildid,\"a\",%note; .balign 4; .long 4, 4, 4; .ascii \"Go\\0\\0abcd\"");' \
        -no-pie -Wl,-z,norelro
    library runnable.so "const char interpreter[] __attribute__((section(\".interp\"))) = \"$LOADER\";" -Wl,-z,now
    objcopy --only-keep-debug soft debug
    passes --enable=hardening hard static go runnable.so debug
}

test_branch_protection() {
    on_x86_64 || return 0
    local compiler='gcc -nostdlib'
    library libx.so 'void f(void) {}' -fcf-protection=full
    passes --enable=branch-protection libx.so
    library libx.so 'void f(void) {}' -fcf-protection=branch
    finds 1 'branch-protection SHSTK' --enable=branch-protection libx.so
    compiler=$(for_machine aarch64-linux-gnu)
    library libx.so 'void f(void) {}'
    finds 1 'branch-protection BTI' --enable=branch-protection libx.so
    library libx.so 'void f(void) {}' -mbranch-protection=standard
    passes --enable=branch-protection libx.so
}

test_soname() {
    library libx.so ''
    passes --enable=soname libx.so
    library libx.so '' SONAME=
    finds 1 'soname libx.so' --enable=soname libx.so
}

test_version_ceiling() {
    library libx.so "$GETRANDOM"
    finds 1 'version-ceiling getrandom@GLIBC_2.25' --max-version=GLIBC_2.9 --max-version=GLIBC_2.17 libx.so
    passes --max-version=GLIBC_2.25 libx.so
    passes --max-version=GLIBC_2.100,GLIBCXX_3.4 libx.so
    library libtop.so 'long f(void); void *use = f;' libx.so "$HERE"
    finds 1 'version-ceiling getrandom@GLIBC_2.25' --max-version=GLIBC_2.17 libtop.so
    library packed.so 'int puts(const char *); void *use = puts;' -Wl,-z,pack-relative-relocs
    finds 1 'version-ceiling GLIBC_ABI_DT_RELR' --max-version=GLIBC_2.35 packed.so
    passes --max-version=GLIBC_2.36 packed.so
    library private.so 'int __libc_alloca_cutoff(long); void *use = __libc_alloca_cutoff;'
    finds 1 'version-ceiling __libc_alloca_cutoff@GLIBC_PRIVATE' --max-version=GLIBC_2.99 private.so
    refuses 'is not a version' eltool check --max-version=2.17 libx.so
    refuses 'needs --max-version' eltool check --enable=version-ceiling libx.so
}

test_a_bundled_runtime_lifts_its_own_ceiling() {
    library dist/libruntime.so 'int f;' VERSIONS='GLIBCXX_3.4.30 { f; };'
    library dist/libx.so 'extern int f; int *use = &f;' dist/libruntime.so "$HERE"
    passes --max-version=GLIBCXX_3.4.19 dist
    rm dist/libruntime.so
    finds 1 'version-ceiling f@GLIBCXX_3.4.30' --max-version=GLIBCXX_3.4.19 --provided=libruntime.so dist
}

test_allowed_libraries_and_profiles() {
    on_x86_64 || return 0
    library libx.so "$GETRANDOM" +libGL.so.1 +libelf.so.1
    local quiet=--disable=unused-library,static-tls
    finds 1 'allowed-libraries libelf.so.1' $quiet --profile=manylinux_2_28 libx.so
    passes $quiet --profile=manylinux_2_34 --allow-library='libelf.*' libx.so
    finds 1 'version-ceiling getrandom@GLIBC_2.25' $quiet --profile=manylinux_2_17 --provided='libelf.*' libx.so
    library libx.so "$GETRANDOM"
    finds 1 'allowed-libraries libc.so.6' --profile=musllinux_1_2 libx.so
    compiler=musl-gcc library libx.so "$GETRANDOM"
    passes --profile=musllinux_1_2 libx.so
    refuses 'one of manylinux_2_5' eltool check --profile=manylinux3 libx.so
}

test_isa_level_and_page_size() {
    on_x86_64 || return 0
    library libx.so '' -Wl,-z,x86-64-v3,-z,max-page-size=16384
    passes --cpu=x86-64-v3 --page-size=16384 libx.so
    finds 1 'isa-level x86-64-v3|page-size PT_LOAD' --cpu=x86-64-v2 --page-size=65536 libx.so
}

test_exports() {
    local inline='__attribute__((weak)) int NAME __asm__("_Z4NAMEv");'
    library old/libx.so.1.0 "int same, gone, grown[1], kind, f; ${inline//NAME/left}" SONAME=libx.so.1 VERSIONS='V1 { *; };'
    library new/libx.so.1.1 "int same, grown[2], added, f1, f2; void kind(void) {} ${inline//NAME/came}
        __asm__(\".symver f1, f@V1; .symver f2, f@@V2\");" SONAME=libx.so.1 VERSIONS='V1 { global: same; grown; added; kind; f; _Z*; local: *; }; V2 {};'
    local found='exports added@V1|exports f@V2|exports gone@V1|exports grown@V1|exports kind@V1' baseline
    eltool symbols --format=tsv old >listing
    eltool symbols --format=json old >listing.json
    { printf '\xef\xbb\xbf\r\n' && eltool symbols --format=tsv --header old | sed 's/^/ /; s/$/ \r/'; } >untidy
    for baseline in old/libx.so.1.0 old listing listing.json untidy; do
        finds 1 "$found" --baseline=$baseline new
        passes --baseline=$baseline old
    done
    same 'warning|warning|error|error|error' exits 1 rows severity check --baseline=old new
    eltool symbols old/libx.so.1.0 >text
    refuses 'line 1 is not a symbol' eltool check --baseline=text new
}

test_a_library_that_left_the_tree() {
    library old/lib/liba.so 'int a;'
    library old/lib/libb.so 'int b;'
    library new/lib/liba.so 'int a;' VERSIONS='V1 { a; };'
    finds 1 'exports libb.so' --baseline=old new
    passes --baseline=old new/lib/liba.so
}

test_every_rule_is_tested_here() {
    local rule
    for rule in $(rows rule check --list-rules); do
        assertTrue "$rule" "grep -qE \"(finds|warns) .*[ '\\\"|]$rule \" '$TOP'/tests/*_test.sh"
    done
}

test_packed_relocations_without_their_version() {
    requires 'a loader that applies DT_RELR' grep -q GLIBC_ABI_DT_RELR "$LOADER" || return 0
    program app '' -fuse-ld=lld -Wl,--pack-dyn-relocs=relr
    starts 1 app
    finds 1 'missing-version DT_RELR' app
}

test_nothing_to_check() {
    mkdir empty
    refuses 'no ELF program or library was found' eltool check empty
}

test_a_refused_setting_leaves_the_checker_usable() {
    library libx.so 'int x;'
    host @api/refused_setting.c -- profile page-size max-version enable
}

test_a_program_does_not_excuse_what_its_library_takes_from_outside() {
    library outside/libext.so 'int e;' -nostdlib
    library dist/lib/libx.so 'extern int e; int *x = &e;' +libext.so -nostdlib
    program dist/bin/app 'extern int *x; int **p = &x;' dist/lib/libx.so RPATH="\$ORIGIN/../lib:$PWD/outside"
    finds 1 'allowed-libraries libext.so' --allow-library=libc.so.6 dist
    mv outside/libext.so dist/lib
    passes --allow-library=libc.so.6 dist
}

test_a_new_plugin_is_not_compared_with_a_namesake() {
    library old/a/core.so 'int a;' SONAME=
    library old/a/app.sound.so 'int sound;'
    cp -r old new
    library new/b/core.so 'int b;' SONAME=
    library new/a/app.solver.so 'int solver;'
    passes --baseline=old new
    rm new/?/core.so
    program new/a/core ''
    finds 1 'exports core.so' --baseline=old new
}

test_an_unchanged_library_hides_no_successor() {
    library old/lib/libx.so.1.2 'int f, g;' SONAME=libx.so.1
    program old/lib/tool.so ''
    passes --baseline=old old
    local file
    for file in libx.so.1.3 glibc-hwcaps/x86-64-v2/libx.so.1; do
        rm -rf new && cp -r old new
        library new/lib/$file 'int f;' SONAME=libx.so.1
        finds 1 'exports g' --baseline=old new
    done
}

test_a_mistyped_ceiling_is_refused() {
    library libv.so 'int v;' VERSIONS='GLIBC_2.50 { *; };' -nostdlib
    library dist/libx.so 'extern int v; int *p = &v;' libv.so RUNPATH="$PWD" -nostdlib
    finds 1 'version-ceiling v@GLIBC_2.50' --max-version=glibc_2.17 dist
    local ceiling
    for ceiling in GLIBC_2_17 GLIBC_217 GLIBC_2 GLIBC_21.7 GLIBC2_17 GLIBC_2..17 GLIC_2.17 GLIB_2.17 GILBC_2.17 LIBC_2.17; do
        refuses "'$ceiling' is not a version such as GLIBC_2.17" eltool check --max-version=GCC_4.8,$ceiling dist
    done
    for ceiling in GLIBCX_3.4.19 GLIBC++_3.4.19 GLIBCXX_3_4_19 GLIBCXX_19.0; do
        refuses 'is not a version such as GLIBCXX_3.4.19' eltool check --max-version=$ceiling dist
    done
    refuses 'give it to --profile' eltool check --max-version=manylinux_2_17 dist
    passes --max-version=GCC_4.8,OPENSSL_3.0.0,Qt_5,CXXABI_ARM_1.3.3,GLIBCXX_3.4,LIBX_1 dist
}

test_findings_are_wrapped_on_a_terminal() {
    program app '' +libabsent.so
    TERM=dumb exits 1 script -qec 'eltool check app' /dev/null | tr -d '\r' >terminal
    says terminal 'app: error [missing-library] needs libabsent.so'
    same '' awk 'length > 80' terminal
    same 1 wc -l < <(exits 1 eltool check app)
}

test_findings_stay_where_they_are() {
    program z '' +libz-absent.so
    program a '' +liba-absent.so
    host @api/kept_finding.c
}

. shunit2

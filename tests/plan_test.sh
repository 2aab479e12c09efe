#!/bin/bash
# The plan against the memory, the mappings and the constructors of a real process.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"
HERE=RPATH='$ORIGIN'

written_alike() {
    library libwitness.so @witness.c -Wl,-z,initfirst
    checkable_plan --preload="$PWD/libwitness.so" "$1" >plan
    same 'many the same, 0 different' env LD_BIND_NOW=1 LD_PRELOAD="$PWD/libwitness.so" "$1" <plan
}

test_every_kind_of_word() {
    library liball.so @every_relocation.c
    library libpacked.so @every_relocation.c -Wl,-z,pack-relative-relocs
    library libgap.so '__thread char t __attribute__((tls_model("initial-exec"))); char f(void) { return t; }
        extern char fixed[]; char *p = fixed;' -Wl,--defsym=fixed=0x1234
    program app '__thread char own[5] = {1};' liball.so libpacked.so libgap.so "$HERE"
    written_alike ./app
    program app '' -no-pie liball.so "$HERE"
    written_alike ./app
}

test_a_large_cxx_program() {
    written_alike "$(command -v clang)"
}

test_copies_resolvers_and_missing_symbols() {
    on_x86_64 || return 0
    library libx.so 'int number = 5; static void real(void) {} void *pick(void) { return real; }
        void f(void) __attribute__((ifunc("pick"))); void gone(void) {}'
    program app 'extern int number; void f(void), gone(void); int use(void) { f(); gone(); return number; }' \
        -fno-pie -no-pie libx.so "$HERE"
    value_of() { printf '%#x' "0x$(nm -D libx.so | awk -v name="$1" '$3 == name { print $1 }')"; }
    rows symbol,action,value relocs app >plan
    says plan "number copy $(value_of number)"
    says plan "f ifunc $(value_of pick)"
    rename_symbol libx.so gone none
    expect 1 eltool relocs --format=tsv --columns=symbol,action,provider,value app
    says out $'gone\tmissing\t-\t-'
}

# A tangle in which the order depends on the details of the sort. Each announces itself.
tangle() {
    local name
    announcing() {
        echo "int puts(const char *);
            __attribute__((constructor)) static void up_$1(void) { puts(\"up_$1\"); }
            __attribute__((destructor)) static void down_$1(void) { puts(\"down_$1\"); }"
    }
    library liba.so "$(announcing a)" +libd.so
    library libb.so "$(announcing b)" +liba.so +libe.so
    library libc1.so "$(announcing c)" +libb.so
    library libd.so "$(announcing d)" +libc1.so
    for name in e f; do library lib$name.so "$(announcing $name)"; done
    program app "$(announcing app)" +libe.so +liba.so +libf.so +libb.so "$HERE"
}

announced() {
    rows symbol layout "$@" | grep -E '^(up|down)_'
}

test_constructors_and_destructors_run_in_this_order() {
    tangle
    same "$(./app)" announced app
    library libf.so "$(announcing f)" -Wl,-z,initfirst
    same "$(./app)" announced app
}

test_constructors_under_musl() {
    compiler=musl-gcc tangle
    same "$(./app)" announced app
}

# The tunable brings back the old sort, and a loader that claims an older release asks for it.
test_constructors_before_glibc_2_35() {
    tangle
    cp "$LOADER" old-loader
    patchelf --set-interpreter "$PWD/old-loader" app
    GLIBC_TUNABLES=glibc.rtld.dynamic_sort=1 ./app >happened
    rename_symbol old-loader 'release version 2\.[0-9][0-9]' 'release version 2.34'
    while grep -q dynamic_sort old-loader; do rename_symbol old-loader dynamic_sort dynamic_none; done
    same "$(cat happened)" grep -E '^(up|down)_' <(rows symbol layout app)
}

test_objects_are_relocated_in_this_order() {
    tangle
    LD_DEBUG=reloc ./app 2>&1 | sed -n 's|.*relocation processing: .*/\([^ ]*\).*|\1|p' >real
    same "$(cat real)" uniq <(rows object relocs --all app | sed 's|.*/||')
}

# pages START SIZE PROTECTION: one line a page.
pages() {
    local page size
    size=$(getconf PAGESIZE)
    for ((page = $1 / size; page * size < $1 + $2; page++)); do echo "$page $3"; done
}

test_mappings_are_those_of_a_real_process() {
    library libx.so 'char zeros[100000]; int data[3000] = {1}; void *const table[2000] = {data};'
    LD_PRELOAD=$PWD/libx.so cat /proc/self/maps >maps
    local base size range protection step address
    base=0x$(grep -m1 libx.so maps | cut -d- -f1)
    rows object,step,address,size,protection layout libx.so | grep '^libx.so' >steps
    size=$(awk '$2 == "reserve" { print $4 }' steps)
    while read -r range protection _; do
        address=$((0x${range%-*} - base))
        ((address < 0 || address >= size)) ||
            pages $address $((0x${range#*-} - 0x${range%-*})) "${protection:0:3}"
    done <maps | head -n $((size / $(getconf PAGESIZE))) >real
    while read -r _ step address size protection; do
        [ "$step" != reserve ] || protection=---
        [ "$protection" = - ] || pages "$address" "$size" "$protection"
    done <steps | awk '{ last[$1] = $2 } END { for (page in last) print page, last[page] }' | sort -n >planned
    assertEquals "$(cat real)" "$(cat planned)"
    says steps zero-fill
}

test_page_size() {
    library libsmall.so 'int x = 1;' -Wl,-z,max-page-size=4096
    refuses 'max-page-size=65536' eltool layout --page-size=65536 libsmall.so
    refuses 'power of two' eltool layout --page-size=5000 libsmall.so
    library liblarge.so 'int x = 1;' -nostdlib -Wl,-z,max-page-size=65536
    same 65536 sort -u <(rows step,size layout --page-size=65536 liblarge.so | awk '$1 == "map" && !n++ { print $2 }')
}

test_summary_predicts_what_the_linker_options_save() {
    local source='static int x; int *p[100] = {[0 ... 99] = &x}; void f(void) {} void g(void) { f(); }'
    library libx.so "$source" -nostdlib
    library libpacked.so "$source" -nostdlib -Wl,-z,pack-relative-relocs,-Bsymbolic-functions
    size_of() { readelf -dW "$1" | awk '/RELASZ|RELRSZ/ { sum += $3 } END { print sum }'; }
    same "101 101 1 1 1 $(($(size_of libx.so) - $(size_of libpacked.so)))" \
        rows relocations,address,lookups,own_lookups,symbolic_saves_lookups,relr_saves_bytes relocs --summary libx.so
    same '0 0' rows lookups,relr_saves_bytes relocs --summary libpacked.so
    same "$(readelf -rW libx.so | awk '/^0000/ { print substr($1, 1, 13) }' | sort -u | wc -l)" \
        rows dirty_pages relocs --summary libx.so
}

test_a_page_size_that_does_not_fit_spoils_no_other_question() {
    on_x86_64 || return 0
    program app '' -Wl,-z,max-page-size=4096
    host @api/page_sizes.c
}

. shunit2

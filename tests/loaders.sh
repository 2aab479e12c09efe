# shellcheck shell=bash
# The loaders of other distributions, from the roots in ELTOOL_LOADERS, and this machine's own.
# Each gets a small root. All of them run the same tree, which a test builds as t and they see as /t.

roots=()

# first_file FILE...
first_file() {
    local file
    for file; do [ ! -f "$file" ] || { echo "$file" && return; }; done
    return 1
}

add_glibc() {
    local libc folder=lib64
    libc=$(first_file "$1"/{{usr/,}lib/x86_64-linux-gnu,lib64}/libc.so.6) || return
    [[ $libc = */lib64/libc.so.6 ]] || folder=lib/x86_64-linux-gnu
    install -D -t "$2/lib64" "${libc%/*}/ld-linux-x86-64.so.2"
    install -D -t "$2/$folder" "$libc" "${libc%/*}/libdl.so.2"
    roots+=("$2")
}

# With a link at glibc's path, as Alpine has for programs from elsewhere.
add_musl() {
    local libc
    libc=$(first_file "$1"/{usr/,}lib/x86_64-linux-musl/libc.so) || return
    install -D "$libc" "$2/lib/ld-musl-x86_64.so.1"
    mkdir "$2/lib64" && ln -s ../lib/ld-musl-x86_64.so.1 "$2/lib64/ld-linux-x86-64.so.2"
    roots+=("$2")
}

# A root is named by its place in the list, and this machine's by 0.
add_roots() {
    local systems i before
    IFS=: read -ra systems <<<"/:${ELTOOL_LOADERS-}"
    for i in "${!systems[@]}"; do
        before=${#roots[@]}
        add_glibc "${systems[i]}" "$SHUNIT_TMPDIR/glibc-$i"
        add_musl "${systems[i]}" "$SHUNIT_TMPDIR/musl-$i"
        [ ${#roots[@]} != "$before" ] || fail "no loader in ${systems[i]}"
    done
    (cd "$SHUNIT_TMPDIR" && add_parts)
}

# What every program is linked with.
add_parts() {
    gcc "${STRICT_C[@]}" -c -fPIC -U_FORTIFY_SOURCE -fno-stack-protector "$FIXTURES/any_libc.c"
    gcc -shared -nostdlib -x c /dev/null -Wl,-soname=libdl.so.2 -o dl.so
    gcc -shared -nostdlib -x c - -Wl,-soname=libc.so.6 -fno-builtin -fPIC -o c.so \
        <<<"$(defining __libc_start_main dlopen dlerror dl_iterate_phdr dprintf)"
}

with_loaders() {
    on_x86_64 && requires 'chroot or user namespaces' as_root chroot / true || return
    [ ${#roots[@]} != 0 ] || add_roots
    # shellcheck disable=SC2034 # for the suites
    any_libc=("$SHUNIT_TMPDIR"/{any_libc.o,dl.so,c.so})
}

# ship ROOT: gives it the tree as it is now.
ship() {
    rm -rf "${1:?}/t"
    cp -al t "$1"
}

# really ROOT PROGRAM [PLUGIN...]: its output goes to the file real, and crashes leave no trace.
really() {
    (
        ulimit -c 0
        as_root env ${library_path+"LD_LIBRARY_PATH=$library_path"} LD_BIND_NOW=1 chroot "$@" >real
        exit $(($? != 0))
    ) 2>real-errors
}

# about ROOT PROGRAM [PLUGIN...]: sets $question to eltool's arguments for the same process.
about() {
    local root=$1 plugin
    question=(--format=tsv --root="$root" ${library_path+"--library-path=$library_path"} ${cpu:+"--cpu=$cpu"})
    [ $# = 2 ] || question+=(--host="$root$2")
    for plugin in "${@:3:$# > 2 ? $# - 3 : 0}"; do
        case $plugin in
        +*) question+=(--open-global="$root${plugin#+}") ;;
        *) question+=(--open="$root$plugin") ;;
        esac
    done
    question+=("$root${!#}")
}

# orders_alike ROOT WHAT: after `really` and `about`, layout has the functions of announcer.c in order.
orders_alike() {
    eltool layout --columns=step,object,detail "${question[@]}" >steps
    awk '/^(con|de)structor/ && (FILENAME == "real" || /announce_/) {
            sub(".*/", "", $2); order[FILENAME] = order[FILENAME] ($1 ~ /^con/ ? " +" : " -") $2 }
        END { if (order["real"] && order["real"] == order["steps"]) exit
              print "really" order["real"] ", and not" order["steps"]; exit 1 }' real steps >difference ||
        fail "order of ${2//$'\n'/ } under ${1##*/}: $(<difference)"
}

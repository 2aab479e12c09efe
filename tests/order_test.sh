#!/bin/bash
# Constructors and destructors of random graphs of libraries, under each loader of tests/loaders.sh.
# ORDER_SEEDS='FIRST LAST' tries other graphs.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"
# shellcheck source=tests/loaders.sh
. "$TOP/tests/loaders.sh"

MOST=9 # libraries in a graph

# roll N: sets $rolled to a number below N. The sequence of $RANDOM depends on the release of bash.
roll() {
    state=$(((state * 1103515245 + 12345) % 2147483648))
    rolled=$(((state >> 12) % $1))
}

one_in() {
    roll "$1"
    [ "$rolled" = 0 ]
}

# Compiled once, so that a graph takes only the linker. A use is weak, and binds if it can.
make_parts() {
    local i
    for ((i = 0; i < MOST; i++)); do
        gcc -c -fPIC "$FIXTURES/announcer.c" -DNAME="\"$i\"" -DFUNCTION=f$i -o node$i.o
        gcc -c -fPIC -x c - -o use$i.o <<<"#pragma weak f$i
            void f$i(void); __attribute__((used)) static void *use = f$i;"
        as -o unique$i.o <<<".data; .globl u$i; .type u$i, @gnu_unique_object; u$i: .quad u$i
            .section .note.GNU-stack"
        ld -shared -soname $i node$i.o -o need$i.so
    done
    gcc -c -fPIC "$FIXTURES/announcer.c" -DNAME='"app"' -o app.o
    ld -shared -soname app app.o -o needapp.so
}

# pick COUNT: sets $picked to up to COUNT libraries of the graph, in any order.
pick() {
    local n
    picked=()
    roll $(($1 + 1))
    for ((n = rolled; n > 0; n--)); do roll "$size" && picked+=("$rolled"); done
}

# link_node DIR NUMBER
link_node() {
    local other words=()
    pick "$density"
    for other in "${picked[@]}"; do
        if ((other > $2 || (cyclic && other != $2))); then words+=("need$other.so"); fi
    done
    if ((needs_program)) && one_in 3; then words+=(needapp.so); fi
    pick "$uses"
    for other in "${picked[@]}"; do words+=("use$other.o"); done
    # Either keeps a library loaded.
    if one_in 6; then words+=(-z nodelete); fi
    if one_in 6; then words+=("unique$2.o"); fi
    ld -shared -soname "$2" -rpath "/$1" "node$2.o" "${words[@]}" -o "$1/$2"
    echo "$2: ${words[*]};" >>"$1/graph"
}

# link_program DIR MOST_NEEDED
link_program() {
    local other words=()
    pick "$2"
    for other in "${picked[@]}"; do words+=("need$other.so"); done
    ld -pie -dynamic-linker /lib64/ld-linux-x86-64.so.2 -soname app -rpath "/$1" app.o "${words[@]}" \
        "${any_libc[@]}" -o "$1/app"
    echo "app: ${words[*]};" >>"$1/graph"
}

# The last is the one that eltool is asked about, and so is not global.
choose_plugins() {
    local other
    pick 5
    for other in "${picked[@]}"; do
        if one_in 2; then echo "+/$1/$other"; else echo "/$1/$other"; fi
    done
    roll "$size" && echo "/$1/$rolled"
}

# make_graph SEED: in t/SEED. One in three has no plugins.
make_graph() {
    local state=$(($1 * 7919)) size density uses cyclic=1 needs_program=0 i
    mkdir -p "t/$1" && touch "t/$1/plugins"
    roll 2
    roll $((MOST - 2)) && size=$((rolled + 3))
    roll 3 && density=$((rolled + 2))
    roll 4 && uses=$rolled
    if one_in 3; then cyclic=0; fi
    if one_in 4; then needs_program=1 && touch "t/$1/needs-program"; fi
    for ((i = 0; i < size; i++)); do link_node "t/$1" $i; done
    link_program "t/$1" $(($1 % 3 ? 1 : 6))
    (($1 % 3 == 0)) || choose_plugins "t/$1" >"t/$1/plugins"
}

# runs_in_order ROOT SEED
runs_in_order() {
    local plugins
    # musl knows no SONAME, and would load the program a second time.
    [[ $1 != */musl-* || ! -e t/$2/needs-program ]] || return 0
    mapfile -t plugins <"t/$2/plugins"
    really "$1" "/t/$2/app" "${plugins[@]}" || fail "graph $2 under ${1##*/}: $(<real-errors)"
    about "$1" "/t/$2/app" "${plugins[@]}"
    orders_alike "$1" "graph $2 ($(<"t/$2/graph") ${plugins[*]})"
}

test_random_graphs() {
    with_loaders || return 0
    local seeds seed root
    # shellcheck disable=SC2086 # two words
    seeds=$(seq ${ORDER_SEEDS:-1 60})
    make_parts
    for seed in $seeds; do make_graph "$seed"; done
    for root in "${roots[@]}"; do
        ship "$root"
        for seed in $seeds; do runs_in_order "$root" "$seed"; done
    done
}

. shunit2

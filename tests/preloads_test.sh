#!/bin/bash
# Preloads that the loader drops. The hook's constructor shows whether the real loader takes it.
# shellcheck source=tests/common.sh disable=SC2016
. "$(dirname "$0")/common.sh"

HOOK='void _exit(int); __attribute__((constructor)) static void mark(void) { _exit(7); }'

# dropped PRELOAD PROGRAM TEXT
dropped() {
    expect 0 env LD_PRELOAD="$1" "./$2"
    finds 0 "ignored-preload $1" --preload="$1" "$2"
    expect 0 eltool needed --preload="$1" "$2"
    says out "$3"
}

test_a_preload_that_loads_is_no_finding() {
    library hook.so "$HOOK" && program app ''
    expect 7 env LD_PRELOAD=./hook.so ./app
    passes --preload=./hook.so app
}

test_each_reason_for_dropping_a_preload_is_named() {
    library hook.so "$HOOK" && program app '' && program alone '' -static
    dropped ./absent.so app 'which was not found'
    dropped hook.so app 'which was not found'
    seq 100 >text.so
    dropped ./text.so app 'text.so'
    dropped ./hook.so alone 'is statically linked and has no loader'
    on_x86_64 && requires 'a compiler for AArch64' command -v aarch64-linux-gnu-gcc || return 0
    compiler=aarch64-linux-gnu-gcc library other.so "$HOOK"
    dropped ./other.so app 'is built for AArch64'
}

# ld.so(8): in secure-execution mode, preload pathnames with slashes are ignored.
test_secure_mode_drops_a_preload() {
    library hook.so "$HOOK" && program app '' && chmod u+s app
    expect 0 eltool check --preload=./hook.so app
    says out 'is setuid and runs in secure-execution mode, so ./hook.so is not preloaded'
}

test_an_images_preload_is_judged_once_for_its_command() {
    local settings='Cmd: ["/bin/app"], Env: ["LD_PRELOAD=/hook.so"]'
    make_root root && program root/bin/app '' && program root/bin/su '' && chmod u+s root/bin/su
    pack root without.tar && oci_layout broken "$settings" without.tar
    finds 0 'ignored-preload /hook.so' broken
    library root/hook.so "$HOOK" && pack root with.tar && oci_layout sound "$settings" with.tar
    passes sound
}

test_a_systems_own_list_of_preloads() {
    make_root root && program root/bin/sh '' && program app ''
    echo /gone.so >root/etc/ld.so.preload
    finds 0 'ignored-preload /gone.so' root
    passes --root=root app
}

. shunit2

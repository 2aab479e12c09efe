#!/bin/bash
# Policy files and the reports of check.
# shellcheck source=tests/common.sh
. "$(dirname "$0")/common.sh"

faulty_tree() {
    library 'dist/lib "a"[1]%,<.so' '' -Wl,-z,execstack,-z,now
    library dist/libb.so '' +libm.so.6 -Wl,-z,lazy
}

test_options_and_waivers() {
    faulty_tree
    printf '%s\n' '# the gate' --enable=hardening 'fail-on = warning # all of them' \
        'waive executable-stack dist/* * it runs trampolines' >policy
    same 'bind-now|unused-library' rows rule check --policy=policy dist
    expect 1 eltool check --policy=policy --disable=bind-now dist
    expect 0 eltool check --policy=policy --disable=bind-now --fail-on=error dist
    { printf '\xef\xbb\xbf\r\n' && sed 's/^/ \t/; s/$/  \r/' policy; } >untidy
    same 'bind-now|unused-library' rows rule check --policy=untidy dist
}

test_a_waiver_that_matches_nothing_is_a_warning() {
    library libx.so ''
    echo 'waive pie * * no longer so' >policy
    expect 0 eltool check --policy=policy libx.so
    says out 'policy: warning: the waiver of pie on line 1 matches nothing'
}

test_written_waivers_cover_what_is_there_and_no_more() {
    faulty_tree
    printf 'enable=hardening' >policy
    expect 0 eltool check --policy=policy --write-waivers=policy dist
    expect 0 eltool check --policy=policy --fail-on=warning dist
    same '' cat out
    cp dist/libb.so dist/libc1.so
    same 'dist/libc1.so' uniq <(rows file check --policy=policy dist)
}

test_mistakes_get_their_line_and_a_suggestion() {
    library libx.so ''
    rejects() {
        printf '\n%s\n' "$1" >policy
        refuses "policy: line 2: $2" eltool check --policy=policy libx.so
    }
    rejects 'enabel=pie' "unknown option 'enabel'; did you mean 'enable'?"
    rejects 'enable=pie,relor' "unknown rule or group 'relor'; did you mean 'relro'?"
    rejects 'waive bind-nwo * * why' "unknown rule 'bind-nwo'; did you mean 'bind-now'?"
    rejects 'waive pie * *' 'a waiver needs a reason'
    rejects 'profile' 'profile needs a value'
    rejects 'write-waivers=x' 'write-waivers belongs on the command line'
    refuses 'is not a policy' eltool check --policy=libx.so libx.so
}

test_text_has_a_count_on_a_terminal_only() {
    faulty_tree
    expect 1 eltool check dist
    same 2 wc -l <out
    script -qec 'eltool check dist' /dev/null >terminal
    says terminal '1 error and 1 warning in 2 files'
}

test_sarif() {
    faulty_tree
    expect 1 eltool check --format=sarif dist
    same '2.1.0|executable-stack error dist/lib%20%22a%22%5B1%5D%25%2C%3C.so|unused-library warning dist/libb.so' jq -r \
        '.version, (.runs[0].results[] | "\(.ruleId) \(.level) \(.locations[0].physicalLocation.artifactLocation.uri)")' out
    expect 0 eltool check --format=sarif /bin/true
    same 0 jq '.runs[0].results | length' out
}

test_junit() {
    faulty_tree
    expect 1 eltool check --format=junit dist
    same 'dist/lib "a"[1]%,<.so' xmllint --xpath 'string(//testcase[failure]/@classname)' out
    same "$(xmllint --xpath 'count(//testcase)' out)" xmllint --xpath 'string(//testsuite/@tests)' out
}

test_github() {
    faulty_tree
    expect 1 eltool check --format=github dist
    says out '::error file=dist/lib "a"[1]%25%2C<.so,title=executable-stack::asks for'
    says out '::warning file=dist/libb.so,title=unused-library::'
}

. shunit2

#!/bin/bash
# go-clock.sh FOLDER GO: prints the flag with which that go compiles go-clock.go into its package
# testing, from files that it writes into FOLDER. Prints nothing if that does not compile.
set -eu
folder=$1 go=$2
original=$("$go" list -f '{{.Dir}}' testing 2>/dev/null)/benchmark.go || exit 0
[[ $("$go" env GOFLAGS) != *overlay* ]] || exit 0

{
    sed -E -e 's/^package testing$/&; import (wickSyscall "syscall"; wickUnsafe "unsafe")/' \
        -e 's/^(func \(b \*B\) )((Start|Stop|Reset)Timer|doBench|run1)\(/\1plain\u\2(/' "$original"
    sed -e '/^package /,/^)/d' "${0%.sh}.go"
} >"$folder/benchmark.go"
printf '{"Replace": {"%s": "%s"}}\n' "$original" "$folder/benchmark.go" >"$folder/overlay.json"
if "$go" build "-overlay=$folder/overlay.json" testing 2>/dev/null; then
    echo "-overlay=$folder/overlay.json"
fi

#!/bin/bash
# Go's -toolexec during a build. It runs each tool as asked. A program that will be measured, it
# links four more times with all the code moved along, and leaves those as link.sh does. See kit.h.
# Only the first link can fail the build.
[[ $1 = */link && $2 != -V* && -d ${WICK_LAYOUTS-} ]] || exec "$@"
"$@" || exit
tools=${1%/*}
shift

# value_of OPTION ARGUMENT...
value_of() {
    local option=$1
    while shift; do
        case ${1-} in "$option") echo "$2" ;; "$option"=*) echo "${1#*=}" ;; esac
    done
}

# The linker is not told the program's name.
is_measured() {
    local words name
    mapfile -td '' words <"/proc/$PPID/cmdline"
    name=$(value_of -o "${words[@]}")
    [[ $name && $name != */ && ! -d $name ]] || name=${TOOLEXEC_IMPORTPATH%/v[0-9]}
    [ "$name" != command-line-arguments ] ||
        name=$(printf '%s\n' "${words[@]}" | sed -n '/\.go$/{s///p;q}')
    [[ ${WICK_MEASURED-} = *"/${name##*/}/"* ]]
}

# Prints that many functions and one more. They lead to the entry point, or they would be dropped.
print_pads() {
    local next=_rt0_${GOARCH}_linux pad
    for ((pad = $1; pad >= 0; pad--)); do
        # shellcheck disable=SC2016 # 516 is NOSPLIT|NOFRAME
        printf 'TEXT wick_pad%d(SB),516,$0\n\tJMP %s(SB)\n' "$pad" "$next"
        next=wick_pad$pad
    done
}

# link_layout NUMBER ARGUMENT...: the pads end the runtime, parts of which align themselves.
link_layout() {
    local layout=$folder/$1 imports archive
    print_pads "$1" >"$layout.s"
    shift
    imports=$(value_of -importcfg "$@")
    archive=$(sed -n 's|^packagefile runtime=||p' "$imports")
    "$tools/asm" -p runtime -o "$layout.o" "$layout.s" && {
        cat "$archive" &&
            printf '%-16s%-12d%-6d%-6d%-8d%-10d`\n' pads.o 0 0 0 644 "$(wc -c <"$layout.o")" &&
            cat "$layout.o"
    } >"$layout.a" &&
        sed "s|^\(packagefile runtime=\).*|\1$layout.a|" "$imports" >"$layout.imports" &&
        "$tools/link" "${@:1:$#-1}" -E wick_pad0 -importcfg "$layout.imports" -o "$layout" "${!#}"
}

# Functions start at multiples of 16 or 32 bytes, so four layouts give each all its places in a
# cache line. A program that the C compiler has linked has another entry point.
make_layouts() {
    local program layout
    program=$(value_of -o "$@")
    [[ $(value_of -buildmode "$@") = @(exe|pie) ]] && ! grep -q __libc_start_main "$program" || return
    for layout in 0 1 2 3; do
        link_layout $layout "$@" && ln "$folder/$layout" "$folder/$((layout + 4))" || return
    done
    cp "$program" "$folder/copy" && mv "$folder/copy" "$folder/original"
}

is_measured && folder=$(mktemp -d "$WICK_LAYOUTS/XXXXXX") && make_layouts "$@" >"$folder/log" 2>&1
exit 0

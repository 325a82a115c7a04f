#!/bin/sh
# compile.sh COMPILER: completes the kit in the current folder. See kit.h.
set -eu
compiler=$1

compile_library() {
    set --
    for source in harness/*.c; do
        case $source in */heap_counter.c | */layout_loader.c) continue ;; esac
        $compiler -O2 -fPIC -gdwarf-4 -c "$source" -o "objects/$#.o" &
        set -- "$@" $!
    done
    for job; do
        wait "$job"
    done
    # As one object, all of it is linked as soon as any of it is.
    $compiler -r -nostdlib objects/*.o -o lib/wick.o
    "${AR:-ar}" rcs lib/libwick.a lib/wick.o
}

# compile_shared SOURCE NAME FLAG...
compile_shared() {
    source=$1 library=lib/$2.so
    shift 2
    $compiler -fPIC -gdwarf-4 -shared "$source" "$@" -o "$library" || rm -f "$library"
}

assemble_pads() {
    awk -v flags="$1" -v mode=objects -f ../scripts/pads.awk &&
        $compiler -c ./*.s && echo "$1" >flags
}

# The compiler looks in linkers/ first. R keeps a pad from --gc-sections, where it is known.
wrap_linkers() {
    (cd pads && { assemble_pads R || assemble_pads ""; }) || return 0
    printf '%s\n' "$compiler" >pads/compiler
    mkdir linkers/rust
    ln -s ../../scripts/link.sh linkers/rust/ld.lld
    for name in ld ld.bfd ld.gold ld.lld ld.mold; do
        if command -v "$($compiler -print-prog-name=$name)" >/dev/null; then
            ln -s ../scripts/link.sh linkers/$name
        fi
    done
}

mkdir include lib linkers objects pads
cp harness/wick.h include
# Benchmarks still run without these three.
compile_shared harness/heap_counter.c heap_counter -O2 -ldl &
compile_shared harness/layout_loader.c layout_loader -O0 -fno-stack-protector -nostartfiles \
    -Wl,--as-needed,-z,noseparate-code,-z,norelro &
wrap_linkers &
compile_library
wait
rm -r objects

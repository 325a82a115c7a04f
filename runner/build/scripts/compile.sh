#!/bin/sh
# compile.sh COMPILER: completes the kit in the current folder. See kit.h.
set -eu
compiler=$1

compile_library() {
    set --
    for source in harness/*.c; do
        [ "$source" = harness/heap_counter.c ] || set -- "$@" "$source"
    done
    # As one object, all of it is linked as soon as any of it is.
    $compiler -O2 -fPIC -gdwarf-4 -r -nostdlib "$@" -o lib/wick.o
    "${AR:-ar}" rcs lib/libwick.a lib/wick.o
}

compile_heap_counter() {
    $compiler -O2 -fPIC -gdwarf-4 -shared harness/heap_counter.c -ldl -o lib/heap_counter.so
}

assemble_pads() {
    awk -v flags="$1" -v mode=objects -f ../scripts/pads.awk &&
        $compiler -c ./*.s && echo "$1" >flags
}

# The compiler looks in linkers/ first, and NAME.real there says whom NAME stands in for.
wrap_linkers() {
    printf '%s\n' "$compiler" >pads/compiler
    for name in ld ld.bfd ld.gold ld.lld ld.mold; do
        real=$(command -v "$($compiler -print-prog-name=$name)") || continue
        printf '%s\n' "$real" >linkers/$name.real
        cp scripts/link.sh linkers/$name
        chmod +x linkers/$name
    done
}

mkdir include lib linkers pads
cp harness/wick.h include
compile_library
# Benchmarks still run without these two. R keeps a pad from --gc-sections, where it is known.
compile_heap_counter || rm -f lib/heap_counter.so
if (cd pads && { assemble_pads R || assemble_pads ""; }); then
    wrap_linkers
fi

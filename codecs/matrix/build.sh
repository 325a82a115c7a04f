#!/bin/sh
# Builds the codec matrix program, as the `build:` of a wick.yml. It reads $CC, $CFLAGS, $CXX,
# $CXXFLAGS, $LDFLAGS, $WICK_CFLAGS and $WICK_LIBS.
#
# usage: build.sh [-o PROGRAM] [--only CODECS] [--require CODECS] [ARGUMENT...]
#
#   -o PROGRAM        what to build; ./matrix by default. Its parts go to PROGRAM.build/
#   --only CODECS     these built-in codecs and no others, with commas between
#   --require CODECS  fail when one of these is missing; others are built when they are found
#   ARGUMENT          your adapter, sources, objects and libraries, and flags for them alone
#
# Variables that hold several flags are split on purpose.
# shellcheck disable=SC2086
set -euf

# NAME, pkg-config's names for it, the schema compiler, Debian's packages, and its files. The file
# X.c defines the table X_codecs.
libraries='
raw         -                  -         -                                       raw.c
cjson       libcjson           -         libcjson-dev                            cjson.c
protobuf-c  libprotobuf-c      protoc-c  libprotobuf-c-dev,protobuf-c-compiler   protobuf_c.c
msgpack-c   msgpack-c,msgpack  -         libmsgpack-dev                          msgpack_c.c
libxml2     libxml-2.0         -         libxml2-dev                             libxml2.c libxml2_text.c
jansson     jansson            -         libjansson-dev                          jansson.c
libcbor     libcbor            -         libcbor-dev                             libcbor.c libcbor_direct.c
flatbuffers flatbuffers        flatc     libflatbuffers-dev,flatbuffers-compiler,g++ flatbuffers.cc
'

die() {
    printf 'codec matrix: %s\n' "$*" >&2
    exit 2
}

words() {
    printf '%s\n' "$1" | tr , ' '
}

is_listed() {
    case ,$2, in *,"$1",*) return 0 ;; esac
    return 1
}

is_source() {
    case $1 in
    -*) ;;
    *.c | *.cc | *.cpp | *.cxx) return 0 ;;
    esac
    return 1
}

program=matrix only='' required=''
while [ $# -gt 0 ]; do
    case $1 in
    -o | --only | --require) [ $# -gt 1 ] || die "$1 needs a value" ;;
    *) break ;;
    esac
    case $1 in
    -o) program=$2 ;;
    --only) only=$2 required=$required,$2 ;;
    --require) required=$required,$2 ;;
    esac
    shift 2
done
known=$(printf %s "$libraries" | awk 'NF { printf "%s%s", comma, $1; comma = "," }')
for name in $(words "$required"); do
    is_listed "$name" "$known" || die "unknown codec '$name': choose from $known"
done
[ -n "${WICK_LIBS-}" ] || die "\$WICK_LIBS is not set: run this from the build: of a wick.yml"

# wick hands these files out in one folder. In wick's own repository they lie in three.
driver=$(dirname "$0")
codecs=$driver fixtures=$driver
if [ ! -f "$driver/raw.c" ]; then
    codecs=$driver/.. fixtures=$driver/../../fixtures
fi
parts=$program.build
mkdir -p "$parts"

: "${CC:=cc}" "${CFLAGS=-O2}" "${LDFLAGS=}" "${WICK_CFLAGS=}"
: "${CXXFLAGS=$(printf '%s\n' "$CFLAGS" | sed 's/-std=[^ ]*//g')}"
# The C++ compiler of the same family, so that a variant need set CC alone.
case $CC in
*clang*) : "${CXX:=${CC%clang*}clang++${CC##*clang}}" ;;
*gcc*) : "${CXX:=${CC%gcc*}g++${CC##*gcc}}" ;;
*) : "${CXX:=c++}" ;;
esac

objects='' object_count=0 jobs='' tables='' includes='' links=''

# compile SOURCE [FLAG...], in the background.
compile() {
    source=$1
    shift
    case $source in
    *.c) compiler="$CC $CFLAGS" ;;
    *) compiler="$CXX -std=gnu++17 $CXXFLAGS" links="$links -lstdc++" ;;
    esac
    object_count=$((object_count + 1))
    objects="$objects $object_count"
    $compiler $WICK_CFLAGS "$@" -I"$driver" -I"$fixtures" -c "$source" -o "$parts/$object_count.o" &
    jobs="$jobs $!"
}

# Sets $package to the first of pkg-config's names that links with these flags: a library that is
# installed for 64 bits may be missing for 32.
find_package() {
    for package in $(words "$1"); do
        pkg-config --exists "$package" 2>/dev/null || continue
        # shellcheck disable=SC2046
        $CC $CFLAGS "$parts/probe.c" $LDFLAGS $(pkg-config --libs "$package") -o "$parts/probe" \
            2>/dev/null && return 0
    done
    return 1
}

has_schema_compiler() {
    case $1 in
    -) ;;
    flatc) command -v flatc && command -v ${CXX%% *} ;;
    *) command -v "$1" ;;
    esac >/dev/null
}

# add_library SCHEMA_COMPILER FILES, for $package, which may be empty.
add_library() {
    flags=''
    if [ -n "$package" ]; then
        flags=$(pkg-config --cflags "$package" | sed -E 's/(^| )-I/\1-isystem/g')
        includes="$includes $flags"
        links="$links $(pkg-config --libs "$package")"
    fi
    case $1 in
    protoc-c)
        protoc-c --proto_path="$fixtures" --c_out="$parts" fixtures.proto
        compile "$parts/fixtures.pb-c.c" -isystem "$parts" $flags
        ;;
    flatc) flatc --cpp -o "$parts" "$fixtures/fixtures.fbs" ;;
    esac
    for file in $2; do
        compile "$codecs/$file" -D_GNU_SOURCE -isystem "$parts" $flags
        tables="$tables ${file%.*}_codecs"
    done
}

echo 'int main(void) { return 0; }' >"$parts/probe.c"
while read -r name packages schema_compiler debian files; do
    [ -n "$name" ] || continue
    [ -z "$only" ] || is_listed "$name" "$only" || continue
    package=''
    if { [ "$packages" = - ] || find_package "$packages"; } && has_schema_compiler "$schema_compiler"; then
        add_library "$schema_compiler" "$files"
    elif is_listed "$name" "$required"; then
        wait
        die "cannot build '$name' with $CC $CFLAGS: install pkg-config $(words "$debian")"
    else
        echo "codec matrix: leaving out '$name', which needs pkg-config $(words "$debian")" >&2
    fi
done <<EOF
$libraries
EOF

{
    echo '#include "wick_codec.h"'
    printf 'extern const struct wick_codec %s[];\n' $tables
    echo 'const struct wick_codec *const matrix_built_in_codecs[] = {'
    printf '    %s,\n' $tables 0
    echo '};'
} >"$parts/built_in.c"
compile "$parts/built_in.c"
for file in matrix_program matrix_cell matrix_call; do
    compile "$driver/$file.c" -D_GNU_SOURCE
done
for file in pool value value_text value_compare field_tables generators json_text json_file; do
    compile "$fixtures/$file.c" -D_GNU_SOURCE
done

# compile_own SOURCE ARGUMENT...: compiles with those of the arguments that are compiler flags.
compile_own() {
    own_source=$1 previous=''
    shift
    for word; do
        shift
        case $previous in -l | -L) previous='' && continue ;; esac
        previous=$word
        case $word in
        -l* | -L* | -Wl,* | [!-]*.o | [!-]*.a | [!-]*.so | [!-]*.so.*) ;;
        *) is_source "$word" || set -- "$@" "$word" ;;
        esac
    done
    compile "$own_source" "$@"
}

# An adapter brings its own main.
has_main=false
for argument; do
    if is_source "$argument"; then
        compile_own "$argument" "$@"
        has_main=true
    fi
    case $argument in *.o | *.a) has_main=true ;; esac
done
$has_main || compile "$driver/matrix_main.c"

# For clang-tidy -p and clangd.
printf '%s\n' -D_GNU_SOURCE $WICK_CFLAGS $includes -I"$(realpath "$driver")" \
    -I"$(realpath "$fixtures")" -isystem"$(realpath "$parts")" >"$parts/compile_flags.txt"

failed=false
for job in $jobs; do
    wait "$job" || failed=true
done
if $failed; then
    die "a file did not compile; see above"
fi

# The link takes our objects, then the caller's arguments other than the sources.
for argument; do
    shift
    is_source "$argument" || set -- "$@" "$argument"
done
for object in $objects; do
    set -- "$parts/$object.o" "$@"
done
$CC $CFLAGS "$@" $WICK_LIBS $LDFLAGS $links -lm -ldl -o "$program"

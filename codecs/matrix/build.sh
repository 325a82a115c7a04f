#!/bin/sh
# Builds the codec matrix program, as the `build:` of a wick.yml. It reads $CC, $CFLAGS, $CXX,
# $CXXFLAGS, $LDFLAGS, $WICK_CFLAGS and $WICK_LIBS.
#
# usage: build.sh [-o PROGRAM] [--all] [--only CODECS] [--except CODECS] [--require CODECS]
#                 [--local CODECS] [--for-files] [--headers] [ARGUMENT...]
#
#   -o PROGRAM        what to build; ./matrix by default. Its parts go to PROGRAM.build/
#   --all             every library that is installed, and the sizes after zlib and zstd
#   --only CODECS     these built-in codecs and no others, with commas between
#   --except CODECS   not these
#   --require CODECS  fail when one of these is missing; others are built when they are found
#   --local CODECS    the ARGUMENTs are these libraries, in place of the installed ones
#   --for-files       for --json alone: leave out the code for the built-in fixtures, which is slow
#                     to compile
#   --headers         write only the generated headers and compile_flags.txt, for clang's tools
#   ARGUMENT          your adapter, sources, objects and libraries, and flags for them alone
#
# Variables that hold several flags are split on purpose.
# shellcheck disable=SC2086
set -euf

# NAME, how it joins, pkg-config's names for it or the linker's flag, the schema compiler, Debian's
# packages, and its files. The file X.c defines the table X_codecs.
#   usual   linked in when it is found
#   asked   linked in with --all or by name; for a static library, which costs nothing to load
#   module  the same, but as PROGRAM.build/X.so, which only its own benchmarks load
libraries='
raw          usual  -                 -                 -                                     raw.c
cjson        usual  libcjson          -                 libcjson-dev                          cjson.c
protobuf-c   usual  libprotobuf-c     protoc-c          libprotobuf-c-dev,protobuf-c-compiler protobuf_c.c
msgpack-c    usual  msgpack-c,msgpack -                 libmsgpack-dev                        msgpack_c.c
libxml2      usual  libxml-2.0        -                 libxml2-dev                           libxml2.c libxml2_text.c
jansson      usual  jansson           -                 libjansson-dev                        jansson.c
libcbor      usual  libcbor           -                 libcbor-dev                           libcbor.c libcbor_direct.c
flatbuffers  usual  flatbuffers       flatc             libflatbuffers-dev,flatbuffers-compiler,g++ flatbuffers.cc
simdjson     module simdjson          -                 libsimdjson-dev,g++                   simdjson.cc
rapidjson    module RapidJSON         -                 rapidjson-dev,g++                     rapidjson.cc
json-c       module json-c            -                 libjson-c-dev                         json_c.c
protobuf-cpp module protobuf          protoc            libprotobuf-dev,protobuf-compiler,g++ protobuf_cpp.cc
nanopb       asked  -lprotobuf-nanopb protoc-gen-nanopb libnanopb-dev,nanopb                  nanopb.c
capnproto    module capnp             capnp             libcapnp-dev,capnproto,g++            capnproto.cc
pugixml      module pugixml           -                 libpugixml-dev,g++                    pugixml.cc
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

program=matrix only='' excepted='' required='' local_libraries='' all=false headers_only=false
for_files=false
while [ $# -gt 0 ]; do
    case $1 in
    --all) all=true && shift && continue ;;
    --for-files) for_files=true && shift && continue ;;
    --headers) headers_only=true && shift && continue ;;
    -o | --only | --except | --require | --local) [ $# -gt 1 ] || die "$1 needs a value" ;;
    *) break ;;
    esac
    case $1 in
    -o) program=$2 ;;
    --only) only=$2 required=$required,$2 ;;
    --except) excepted=$excepted,$2 ;;
    --require) required=$required,$2 ;;
    --local) local_libraries=$local_libraries,$2 required=$required,$2 ;;
    esac
    shift 2
done
# These two have nothing but generated code.
! $for_files || excepted=$excepted,protobuf-cpp,nanopb
known=$(printf %s "$libraries" | awk 'NF { printf "%s%s", comma, $1; comma = "," }')
for name in $(words "$required,$excepted"); do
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

objects='' object_count=0 jobs='' tables='' modules='' missing='' includes='' links=''

# run_compiler SOURCE ARGUMENT..., in the background.
run_compiler() {
    case $1 in
    *.c) compiler="$CC $CFLAGS" ;;
    *) compiler="$CXX -std=gnu++17 $CXXFLAGS" ;;
    esac
    $headers_only && return
    $compiler $WICK_CFLAGS "$@" -I"$driver" -I"$fixtures" &
    jobs="$jobs $!"
}

# compile SOURCE [FLAG...], for the program.
compile() {
    case $1 in *.c) ;; *) links="$links -lstdc++" ;; esac
    object_count=$((object_count + 1))
    objects="$objects $object_count"
    run_compiler "$@" -c -o "$parts/$object_count.o"
}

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

# Sets $flags and $libs from the first of the names that links with these flags: a library that is
# installed for 64 bits may be missing for 32.
find_package() {
    for package in $(words "$1"); do
        case $package in
        -) return 0 ;;
        -l*) libs=$package ;;
        *)
            libs=$(pkg-config --libs "$package" 2>/dev/null) || continue
            flags=$(pkg-config --cflags "$package" | sed -E 's/(^| )-I/\1-isystem/g')
            ;;
        esac
        # Or the loader would take the system's copy of a library that was found elsewhere.
        for word in $libs; do
            case $word in -L/*) libs="$libs -Wl,-rpath,${word#-L}" ;; esac
        done
        $CC $CFLAGS "$parts/probe.c" $LDFLAGS $libs -o "$parts/probe" 2>/dev/null && return 0
    done
    return 1
}

is_wanted() {
    [ -n "$name" ] && ! is_listed "$name" "$excepted" || return
    is_listed "$name" "$required" && return
    [ -z "$only" ] && { $all || [ "$joins" = usual ]; }
}

has_compilers() {
    case $files in *.cc) command -v ${CXX%% *} || return ;; esac
    [ "$schema_compiler" = - ] || command -v "$schema_compiler"
} >/dev/null

# Sets $generated to the source that the schema compiler makes, if any.
generate() {
    generated=''
    case $schema_compiler in
    protoc-c)
        protoc-c --proto_path="$fixtures" --c_out="$parts" fixtures.proto
        generated=fixtures.pb-c.c
        ;;
    protoc)
        protoc --proto_path="$fixtures" --cpp_out="$parts" fixtures.proto
        generated=fixtures.pb.cc
        flags="$flags -DNDEBUG" # or its headers check every access
        ;;
    protoc-gen-nanopb)
        cp "$fixtures/fixtures.proto" "$fixtures/fixtures.options" "$parts"
        (cd "$parts" && protoc --nanopb_out=--extension=.nanopb:. fixtures.proto)
        generated=fixtures.nanopb.c
        ;;
    capnp)
        capnp compile --src-prefix="$fixtures" -o- "$fixtures/fixtures.capnp" >"$parts/capnp.request"
        (cd "$parts" && capnpc-c++ <capnp.request)
        generated=fixtures.capnp.c++
        flags="$flags -DKJ_NDEBUG"
        ;;
    flatc) flatc --cpp -o "$parts" "$fixtures/fixtures.fbs" ;;
    esac
}

# add_library ARGUMENT...: the row that was read. The arguments are those of a local library.
add_library() {
    generate
    includes="$includes $flags"
    ! $for_files || flags="$flags -DWICK_FOR_FILES"
    case $generated in
    '') ;;
    *.c) compile_own "$parts/$generated" "$@" -isystem "$parts" $flags ;;
    *) $for_files || flags="$flags -include $generated" ;; # C++ headers are too dear to read twice
    esac
    if [ "$joins" = module ]; then
        modules="$modules ${files%.*}"
        # These flags keep a module's calls out of the PLT, as they would be in the program.
        case $files in *.cc) flags="$flags -fvisibility-inlines-hidden" ;; esac
        run_compiler "$codecs/$files" -D_GNU_SOURCE -isystem "$parts" $flags -fPIC -fno-plt \
            -fno-semantic-interposition -shared -Wl,-Bsymbolic \
            $LDFLAGS $libs -o "$parts/${files%.*}.so"
        return
    fi
    links="$links $libs"
    for file in $files; do
        compile_own "$codecs/$file" "$@" -D_GNU_SOURCE -isystem "$parts" $flags
        tables="$tables ${file%.*}_codecs"
    done
}

echo 'int main(void) { return 0; }' >"$parts/probe.c"
while read -r name joins packages schema_compiler debian files; do
    is_wanted || continue
    flags='' libs=''
    if is_listed "$name" "$local_libraries" && has_compilers; then
        joins=asked
        add_library "$@"
    elif find_package "$packages" && has_compilers; then
        add_library
    elif is_listed "$name" "$required"; then
        wait
        die "cannot build '$name' with $CC $CFLAGS: install pkg-config $(words "$debian")"
    else
        echo "codec matrix: leaving out '$name', which needs pkg-config $(words "$debian")" >&2
        ! $all || missing="$missing {\"$name\", \"not installed; on Debian: $(words "$debian")\"},"
    fi
done <<EOF
$libraries
EOF

module_folder=NULL
if [ -n "$modules" ]; then
    module_folder=\"$(basename "$parts" | sed 's/[\\"]/\\&/g')\"
    links="$links -rdynamic"
fi
{
    echo '#include "matrix_build.h"'
    for table in $tables; do
        echo "extern const struct wick_codec ${table}[];"
    done
    echo 'const struct wick_codec *const matrix_built_in_codecs[] = {'
    printf '    %s,\n' $tables 0
    echo '};'
    printf 'const char *const matrix_module_folder = %s;\n' "$module_folder"
    echo "const struct missing_library matrix_missing[] = {$missing {0}};"
    echo "const bool matrix_compresses = $all;"
} >"$parts/built_in.c"
compile "$parts/built_in.c"
for file in matrix_program matrix_cell matrix_call matrix_json matrix_loading; do
    compile "$driver/$file.c" -D_GNU_SOURCE
done
for file in pool value value_text value_compare field_tables generators json_text json_file schema; do
    compile "$fixtures/$file.c" -D_GNU_SOURCE
done

# An adapter brings its own main.
has_main=false
for argument; do
    if is_source "$argument"; then
        compile_own "$argument" "$@"
        has_main=true
    fi
    case $argument in *.o | *.a) has_main=true ;; esac
done
if ! $has_main || [ -n "$local_libraries" ]; then
    compile "$driver/matrix_main.c"
fi

# For clang-tidy -p and clangd.
printf '%s\n' -D_GNU_SOURCE $WICK_CFLAGS $includes -I"$(realpath "$driver")" \
    -I"$(realpath "$fixtures")" -isystem"$(realpath "$parts")" >"$parts/compile_flags.txt"

$headers_only && exit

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

for module in $modules; do
    "$(realpath "$program")" --describe "$module"
done >"$parts/index"

#!/bin/sh
# Stands in for the C or C++ compiler of its name, and sends a build's compiling through ccache.
name=${0##*/} PATH=:$PATH:
while :; do
    case $PATH in
    *":${0%/*}:"*) PATH=${PATH%%":${0%/*}:"*}:${PATH#*":${0%/*}:"} ;;
    *) break ;;
    esac
done
PATH=${PATH#:}
PATH=${PATH%:}

compiles='' source=''
for argument; do
    case $argument in
    -c) compiles=yes ;;
    -B*/gcc-ld) export WICK_RUST_LLD="${argument#-B}/ld.lld" ;;
    -*) ;;
    *.c | *.cc | *.cpp | *.cxx | *.c++ | *.C) source=$argument ;;
    esac
done
# rustc puts its own linker before those of $COMPILER_PATH.
if [ -n "${WICK_RUST_LLD-}" ] && [ -n "${WICK_MEASURED-}" ]; then
    exec "$name" "-B${COMPILER_PATH##*:}/rust" "$@"
fi
read -r parent <"/proc/$PPID/comm"
if [ -z "$WICK_OBJECTS" ] || [ -z "$compiles" ] || [ ! -f "$source" ] || [ "$parent" = ccache ] ||
    ! command -v ccache >/dev/null; then
    exec "$name" "$@"
fi

# ccache does not see what the assembler includes. And it makes __FILE__ relative, which does for a
# message with a line number, but not for finding data.
if awk '/\.include/ || /__FILE__|__BASE_FILE__|__builtin_FILE|source_location/ && !/__LINE__/ {
        found = 1; exit } END { exit !found }' <"$source"; then
    exec "$name" "$@"
fi
exec ccache "$name" "$@"

#!/bin/sh
# A worker that reports the times written in ./times, so that no test depends on the clock.
# Each line there is NS<tab>NAME. In place of NS, "fail", "crash" and "hang" misbehave.
# Lines of ./facts, REPLY<tab>NAME, are added to the untimed pass.
exec <&3 >&4
tab=$(printf '\t')

look_up() {
    while IFS=$tab read -r value candidate; do
        [ "$candidate" = "$1" ] && return
    done <./times
    value=fail
}

report_time() {
    look_up "$2"
    case $value in
    fail) echo "fail scripted failure" ;;
    crash) kill -SEGV $$ ;;
    hang) sleep 600 ;;
    *)
        echo "cold $((value * 3))"
        echo "batch 1"
        left=$1
        while [ "$left" -gt 0 ]; do
            echo "sample $value"
            left=$((left - 1))
        done
        ;;
    esac
}

echo "wick 1"
while IFS= read -r request; do
    case $request in
    list)
        while IFS=$tab read -r _ name; do
            printf 'benchmark %s\n' "$name"
        done <./times
        ;;
    time\ *)
        request=${request#time * * }
        report_time "${request%% *}" "${request#* }"
        ;;
    inspect\ *)
        [ -f facts ] && while IFS=$tab read -r reply name; do
            [ "inspect $name" = "$request" ] && printf '%s\n' "$reply"
        done <facts
        ;;
    esac
    echo end
done

#!/bin/bash
# Times whole runs of the tool. Usage: bench/tool.sh PATH_OF_CONVOKE
set -euo pipefail
convoke=$(realpath "${1:?usage: bench/tool.sh PATH_OF_CONVOKE}")
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cd "$folder"

echo 'struct P { double x; int n; }; struct P f(struct P p, float k);' >one.c
echo 'uint32_t f(const uint8_t *data, size_t size, bool flag);' >typedefs.h
echo '#include <windows.h>' >windows.c

# Prints the median time of a command, in milliseconds.
median() {
    local runs=$1
    shift
    # Status 1 is a finding, and no failure.
    "$@" >/dev/null || (($? == 1)) || return
    hyperfine --shell=none --style=none --warmup 2 --runs "$runs" --export-csv times.csv \
        --ignore-failure --command-name timed "${*@Q}" >/dev/null 2>log || { cat log >&2; return 1; }
    awk -F, 'NR == 2 { print $4 * 1000 }' times.csv
}

# A row of the table: its label, its limit in milliseconds, how many runs, and the tool's arguments.
row() {
    local label=$1 limit=$2 runs=$3 time
    shift 3
    time=$(median "$runs" "$convoke" "$@")
    awk -v label="$label" -v time="$time" -v limit="$limit" \
        'BEGIN { printf "%-44s %8.1f ms  limit %7.1f ms  %s\n", label, time, limit, time <= limit ? "met" : "MISSED" }'
}

clang=$(median 100 clang-19 -S one.c -o -)
printf '%-44s %8.1f ms\n' 'clang-19 -S, one prototype' "$clang"
limit=$(awk -v clang="$clang" 'BEGIN { print clang * 1.2 }')
row 'explain, one prototype (1.2x Clang)' "$limit" 100 explain one.c
row 'explain, typedefs with no #include' "$limit" 100 explain typedefs.h
row 'one function as HTML' 100 30 explain one.c --format html
for target in win32 win64; do
    for format in text json html; do
        row "windows.h, $target, $format" "$([ $format = html ] && echo 5000 || echo 3000)" 3 \
            explain windows.c --all --target $target --format $format
    done
done

# Each command on a small input, a large one, and ten times that. Time should grow no faster than the input.
for count in 1 500 5000; do
    for ((i = 0; i < count; ++i)); do
        echo "struct S$i { double x; int n[$((i % 7 + 1))]; }; long f$i(struct S$i s, int a, float b);"
    done >"$count.h"
    sed -E 's/\);$/) { return a + b + s.n[0]; }/' "$count.h" | cc -O1 -g -shared -fPIC -xc - -o "$count.so"
    grep -oE 'f[0-9]+' "$count.h" | sed -E "s/.*/main.c:(.text+0x5): undefined reference to \`&'/" >"$count.log"
done

# A row of the table: the tool's arguments, in which @ stands for the number of functions.
growth() {
    local label=$1 count symbols
    shift
    printf '%-16s' "$label"
    for count in 1 500 5000; do
        mapfile -t symbols < <(seq -f '?f%g@@YAHHN@Z' "$count")
        [[ $1 == symbol ]] || symbols=()
        printf '%10.0f' "$(median 3 "$convoke" "${@//@/$count}" "${symbols[@]}")"
    done
    printf '\n'
}

printf '\n%-16s%10s%10s%10s\n' 'ms, functions:' 1 500 5000
growth explain explain @.h
growth 'explain, HTML' explain @.h --format html
growth diff diff @.h --callee-target win64
growth emit emit @.h --as caller
growth symbol symbol
growth call call ./@.so @.h --function f0 '{1, {2}}' 3 4
growth inspect inspect @.so
growth check check @.h --against @.so
growth why why @.log --against @.so
printf '%-16s%10.0f\n' printf "$(median 3 "$convoke" printf '%d %s %f' --args 'int, char *, double')"

#!/bin/sh
# Runs the scene `factory` headless under both loops, and prints what each costs. It takes about two
# minutes, and needs GNU time and a machine with nothing else to do.
#   demo/factory-figures.sh [--write] [PROGRAM]
# --write puts the tables into benches/README.md.
set -eu
root=$(dirname "$0")/..
write=false
[ "${1-}" != --write ] || { write=true; shift; }
demo=${1:-$root/target/release/hecs-desk-demo}
[ $# -gt 0 ] || cargo build --release --manifest-path "$root/Cargo.toml" -p hecs-desk-demo
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
seconds=120

# Prints one run as lines of a name and a value. The arguments: machines, seconds for a chest, loop.
run() {
    /usr/bin/time -f "kilobytes %M" -o "$folder/memory" "$demo" factory --headless --seconds $seconds \
      --objects "$1" --at 0 "send 2 Packing $2" --loop "$3"
    cat "$folder/memory"
    echo "end $2"
}

for _ in 1 2 3; do
    for packing in 1 3 4 6 10 30 120; do
        run 100000 $packing discrete
        run 100000 $packing continuous
    done
done >"$folder/runs"
run 1000000 10 discrete >>"$folder/runs"

awk -v seconds=$seconds '
    { run[$1] = $NF }
    $1 == "end" && run["machines"] == 100000 {
        if (!($2 in waiting)) order[++rows] = $2
        key = $2 SUBSEP run["loop"]
        if (!(key in wall) || run["wall"] < wall[key]) wall[key] = run["wall"]
        made[key] = run["made"]
        if (run["loop"] == "discrete") {
            waiting[$2] = 100 - 100 * run["working"] / run["machines"]
            events[$2] = run["world"] / run["machines"] / seconds
        }
    }
    END {
        print "\n| s for a chest | machines waiting | events a machine and second | goods made, events over frame loop | frame loop, s | events, s | ratio |"
        print "| ---: | ---: | ---: | ---: | ---: | ---: | ---: |"
        crossing = "Events are the faster in every row."
        for (row = 1; row <= rows; row++) {
            it = order[row]
            ratio = wall[it, "continuous"] / wall[it, "discrete"]
            printf "| %d | %.0f%% | %.2f | %.3f | %.2f | %.2f | %.1f |\n", it, waiting[it], events[it],
              made[it, "discrete"] / made[it, "continuous"], wall[it, "continuous"], wall[it, "discrete"], ratio
            if (ratio < 1) crossing = "The frame loop is the faster in the last row."
            else if (row > 1 && before < 1) crossing = sprintf("The loops cross where %.0f%% of the machines wait.",
              share + (waiting[it] - share) * (1 - before) / (ratio - before))
            before = ratio
            share = waiting[it]
        }
        printf "\n%s A million machines run at %.0f times real time, in %.0f MB.\n\n", crossing,
          seconds / run["wall"], run["kilobytes"] * 1024 / 1e6
    }' "$folder/runs" | tee "$folder/table"

if $write; then
    page=$root/benches/README.md
    sed -e '/^<!-- factory-figures -->/,/^<!-- \/factory-figures -->/{/^<!--/!d;}' \
      -e "/^<!-- factory-figures -->/r $folder/table" "$page" >"$folder/page"
    cp "$folder/page" "$page"
fi

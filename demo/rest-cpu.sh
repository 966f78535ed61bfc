#!/bin/sh
# Prints the CPU time that the demo's window uses with every ball at rest, under each loop. Linux only.
#   xvfb-run -a -s "-screen 0 1280x800x24" demo/rest-cpu.sh [PROGRAM]
set -eu
demo=${1:-target/release/hecs-desk-demo}
seconds=10
[ -x "$demo" ] || { echo "$demo is missing: cargo build --release -p hecs-desk-demo" >&2; exit 1; }
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
"$demo" balls --headless --seconds 20 --at 0 "send 2 Fan false" --save "$folder/rest" >/dev/null

# Milliseconds of user and system time, over all threads.
used() { awk -v hz="$(getconf CLK_TCK)" '{ print int(($14 + $15) * 1000 / hz) }' "/proc/$1/stat"; }

measure() {
    "$demo" --load "$folder/rest" --fps 60 "$@" >/dev/null &
    sleep 5
    before=$(used $!)
    sleep $seconds
    echo $(($(used $!) - before))
    kill $!
}

row() { awk -v name="$1" -v ms="$2" -v all="$frame_loop" 'BEGIN { printf "| %s | %d | %.1f%% |\n", name, ms, 100 * ms / all }'; }

frame_loop=$(measure --loop continuous)
echo "| 400 balls at rest | ms of CPU in $seconds s | share of the frame loop |"
echo "| --- | ---: | ---: |"
row "frame loop" "$frame_loop"
row "events, waiting for input" "$(measure)"
row "events, polling twice a second, as with \`--seconds\`" "$(measure --seconds 1000)"

#!/bin/sh
# Runs the scene `load` in a window under Xvfb, and prints the most balls with which each loop holds
# 25 frames a second. It takes 90 s, and needs xdotool and a machine with nothing else to do.
#   demo/load-limits.sh [--write] [PROGRAM]
# --write puts the table into benches/README.md, and the last frame into docs/images/.
set -eu
root=$(dirname "$0")/..
write=false
[ "${1-}" != --write ] || { write=true; shift; }
demo=${1:-$root/target/release/hecs-desk-demo}
[ $# -gt 0 ] || cargo build --release --manifest-path "$root/Cargo.toml" -p hecs-desk-demo
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT

# The longest ramp takes 78 s. The cohort then runs again, for the picture's timeline.
# Until then the window is small, or drawing it in software could take a whole frame.
xvfb-run -a -s "-screen 0 1280x800x24" sh -ec '
    "$@" &
    window=$(xdotool search --sync --name hecs-desk)
    xdotool windowsize "$window" 800 500 sleep 82 windowsize "$window" 1280 800
    wait $!' sh "$demo" load --seconds 85 \
  --at 78.5 'send 2 Choose "cohorts"' --screenshot "$folder/picture.png" >"$folder/summary"

limit() {
    sed -n "s/^$1 limit  *//p" "$folder/summary" | grep . ||
      { echo "error: no limit was found for: $1. Is the machine busy?" >&2; exit 1; }
}
frame_loop=$(limit "frame loop")
events=$(limit events)
cohorts=$(limit cohorts)
row() { awk -v name="$1" -v n="$2" -v base="$frame_loop" 'BEGIN { printf "| %s | %.0f | %.1f |\n", name, n / 1000, n / base }'; }
{
    echo
    echo "| loop | thousands of balls at 25 frames a second | ratio |"
    echo "| --- | ---: | ---: |"
    row "frame loop" "$frame_loop"
    row "single events" "$events"
    row "cohorts" "$cohorts"
    echo
} | tee "$folder/table"

if $write; then
    page=$root/benches/README.md
    sed -e '/^<!-- load-limits -->/,/^<!-- \/load-limits -->/{/^<!--/!d;}' \
      -e "/^<!-- load-limits -->/r $folder/table" "$page" >"$folder/page"
    cp "$folder/page" "$page"
    cp "$folder/picture.png" "$root/docs/images/scene-load.png"
fi

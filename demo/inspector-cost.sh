#!/bin/sh
# Prints the wall time in which a window runs 300 s of the factory of 100,000 at full speed, with the
# inspector closed and open. Each is the least of three runs. It needs Xvfb and xdotool.
#   demo/inspector-cost.sh [PROGRAM]
set -eu
demo=${1:-target/release/hecs-desk-demo}

# The first 3 s run in real time, which leaves time to press the key $1.
run() {
    xvfb-run -a -s "-screen 0 1280x800x24" sh -ec '
        key=$1; shift; "$@" &
        xdotool search --sync --name hecs-desk mousemove 4 4 sleep 1.5 key "$key" 2>/dev/null
        wait $!' sh "$1" "$demo" factory --objects 100000 --fps 4 --seconds 303 --at 3 "speed 1000" |
        awk -v key="$1" '$1 == "wall" { print key, $NF - 3 }'
}

for _ in 1 2 3; do run z; run v; done | awk '
    !($1 in least) || $2 < least[$1] { least[$1] = $2 }
    END { printf "closed %.2f s, open %.2f s, ratio %.2f\n", least["z"], least["v"], least["v"] / least["z"] }'

#!/usr/bin/env bash
# Follows the tutorial in the real window, and takes its pictures and the README's.
# Needs Debian's xvfb, xdotool, xclip and imagemagick.
set -euo pipefail
cd "$(dirname "$0")/.."
if [ "${1:-}" != --on-display ]; then
    cargo build --release --locked
    exec xvfb-run -a -s '-screen 0 1280x720x24' docs/pictures.sh --on-display
fi

arbitree=$PWD/target/release/arbitree
desk=$(mktemp -d)
frames=0
export XDG_DATA_HOME=$desk/settings
trap 'kill $(jobs -p) 2>/dev/null; rm -rf "$desk"' EXIT

key() { for chord in "$@"; do xdotool key "$chord" sleep 0.4; done; }
enter() { sleep 0.4 && xdotool type --delay 15 "$1" && sleep 0.4 && key Return; }
click() { xdotool mousemove "$1" "$2" sleep 0.2 click "${@:3}" 1 sleep 0.4; }
fill() { click "$1" "$2" && key ctrl+a && enter "$3"; }
go_to() { fill 562 17 "$1" && sleep 0.5; }
pick() { key ctrl+f && enter "$1"; }
paste_script() { xclip -selection clipboard "$1" && click 800 615 && key ctrl+a ctrl+v ctrl+s Escape; }
script() { paste_script "samples/pacman/$1.rhai"; }
shot() { xdotool mousemove 1000 708 sleep 0.8 && import -window root -strip +dither -colors 255 "$1"; }
open() {
    "$arbitree" "$@" &
    local window
    window=$(xdotool search --sync --onlyvisible --name Arbitree | head -1)
    xdotool windowmove "$window" 0 0 windowsize "$window" 1280 720 windowfocus "$window" sleep 2
}

open
key space ctrl+n && sleep 1
click 1160 329 && click 1150 383
click 330 230 --repeat 2 --delay 80 && enter priority
key F2 && enter pacman
key a && enter eat_closest_dot && script eat_closest_dot
shot assets/tutorial-1.png

key a && enter avoid_ghost && key alt+Up && script avoid_ghost
pick pacman && key v && enter no_walls && script no_walls
pick eat_closest_dot && key a && enter move_randomly && script move_randomly
key a && enter stay_in_place && key r && script stay_in_place
pick avoid_ghost && key f ctrl+r && go_to 100
click 17 557 && shot assets/tutorial-2.png

key ctrl+r
pick eat_closest_dot && key w && enter cost && key F2 && enter eat_dots
xdotool mousemove 1020 640 click --repeat 15 --delay 50 5 sleep 1 click 4 sleep 1
click 1123 536 && enter cells_per_dot && script cells_per_dot
pick eat_dots && key v && enter no_walls
pick eat_dots && key a && enter change_dot_cluster && key alt+Up && script change_dot_cluster
pick avoid_ghost && key a && enter chase_ghost && key alt+Up && script chase_ghost
key l f ctrl+s && sleep 1 && key ctrl+a && enter "$desk/agent/pacman.json"
key ctrl+r && go_to 40 && shot assets/tutorial-3.png
# What was drawn must play as the sample does.
"$arbitree" run samples/pacman/pacman.json --record "$desk/sample.rec" || true
"$arbitree" replay "$desk/sample.rec" --against "$desk/agent/pacman.json"
kill %1 && wait
sleep 1

# The debugging loop: find a rejection, read why, edit the script, and see what that does.
frame() { shot "$desk/frame-$((frames += 1)).png"; }
open
sleep 1 && key space ctrl+r && go_to 14 && frame
go_to 60 && frame
click 17 557 && frame
pick avoid_ghost && frame && shot assets/editor.png
cat >"$desk/mended.rhai" <<'RHAI'
fn applicable(ctx) {
    let ghost = ctx.world.nearest_ghost();
    ghost != () && ghost.distance < ctx.params.distance
}

// Turn back, which never leads into a wall.
fn command(ctx) {
    #{ up: "down", down: "up", left: "right",
       right: "left" }[ctx.world.heading]
}
RHAI
paste_script "$desk/mended.rhai" && frame
click 150 523 && frame
convert -delay 220 "$desk"/frame-*.png -layers Optimize assets/debugging.gif

#!/usr/bin/env bash
# Builds firmware for a Cortex-M3, runs it under QEMU, and prints its sizes. Arguments go to `cargo build`.
# ARBITREE may name a program that is built already.
set -euo pipefail
cd "$(dirname "$0")"

out=$PWD/target/c
built=target/thumbv7m-none-eabi/release
arbitree() { (cd ../.. && ${ARBITREE:-cargo run --quiet --locked --} "$@"); }
compile() { arm-none-eabi-gcc -mcpu=cortex-m3 -mthumb -Os -std=c99 -Wall -Wextra -Werror -pedantic \
    -ffunction-sections -fdata-sections -Wl,--gc-sections "$@"; }
link() { compile "$@" c/vectors.c --specs=nano.specs --specs=rdimon.specs -lm \
    -Wl,--section-start=.vectors=0,--undefined=vectors,--defsym=__stack=0x20030000; }
flash() { arm-none-eabi-size "$1" | awk 'NR == 2 { print $1 + $2 }'; }
ram() { arm-none-eabi-size "$1" | awk 'NR == 2 { print $2 + $3 }'; }

# Runs the firmware $2, which must say $1. Further arguments go to QEMU.
expect() {
    local said
    said=$(timeout 120 qemu-system-arm -machine mps2-an385 -display none -nic none \
        -semihosting-config enable=on,target=native -kernel "${@:2}" 2>&1 </dev/null | grep -v "has no peer") || true
    echo "$(basename "$2"), $(flash "$2") bytes of flash: $said"
    grep -q "$1" <<<"$said"
}

# Links the export $2 in the folder $1 with one agent's state, and nothing that it does not call.
link_alone() {
    printf '#include "%s.h"\n%s_graph graph;\n' "$2" "$2" >"$1/state.c"
    compile "$1/$2.c" "$1/state.c" -nostartfiles --specs=nano.specs -o "$1/$2" "${@:3}" \
        -Wl,--entry="$2_tick",--unresolved-symbols=ignore-all,-u,"$2_init",-u,"$2_commands",-u,graph
}

# The line robot with hand-written leaves, and as a bundle.
rm -rf "$out"
cargo build --release --locked "$@"
arbitree export samples/line_robot/line_robot.json --to c -o "$out" >/dev/null
link -I"$out" c/main.c "$out/line_robot.c" -o "$out/line-robot-c"
for firmware in "$built"/line-robot-{rust,bundle} "$out/line-robot-c"; do
    expect 'delivered in 150 moves' "$firmware"
done

# Three graphs with their scripts compiled, each checked against a run of the editor.
for graph in samples/line_robot/line_robot.json editor/tests/projects/warehouse/warehouse.json samples/pacman/pacman.json; do
    name=$(basename "$graph" .json)
    folder=$out/scripted_$name
    mkdir "$folder"
    arbitree run "$graph" --record "$folder/run.rec" >/dev/null || [ $? = 1 ]
    for language in c rust; do
        arbitree export "$graph" --to $language --scripts --check "$folder/run.rec" -o "$folder" >/dev/null
    done
    link "$folder/$name.c" "$folder/${name}_check.c" -o "$folder/$name-check-c"
    EXPORT=$folder cargo build --quiet --release --locked -p check "$@"
    cp "$built/check" "$folder/$name-check-rust"
    expect 'The same decisions in all' "$folder/$name-check-c"
    expect 'The same decisions in all' "$folder/$name-check-rust"
done

# The line robot with its scripts compiled streams to its UART, and Arbitree repeats every tick of that.
folder=$out/scripted_line_robot
link -I"$folder" -DLINE_ROBOT_STREAM c/scripted.c "$folder/line_robot.c" -o "$out/line-robot-scripted"
expect 'delivered in 150 moves' "$out/line-robot-scripted" -serial "file:$out/uart.log"
ticks=$(arbitree attach "$out/uart.log" --graph samples/line_robot/line_robot.json --no-window | wc -l)
echo "Its stream: $ticks ticks in $(wc -c <"$out/uart.log") bytes"

arbitree export samples/pacman/pacman.json --to c -o "$out" >/dev/null
link_alone "$out" pacman
echo "Pac-Man's graph in C, without its leaves: $(flash "$out/pacman") bytes of flash, $(ram "$out/pacman") of RAM"
[ "$(flash "$out/pacman")" -le 4096 ]
[ "$(ram "$out/pacman")" -le 256 ]

folder=$out/scripted_warehouse
link_alone "$folder" warehouse -nostdlib
echo "The warehouse with its scripts in C, without float routines: $(flash "$folder/warehouse") bytes of flash, $(ram "$folder/warehouse") of RAM"
[ "$(flash "$folder/warehouse")" -le 8192 ]
[ "$(ram "$folder/warehouse")" -le 512 ]

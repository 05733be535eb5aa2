#!/usr/bin/env bash
# Builds the line robot's three firmwares for a Cortex-M3, runs them under QEMU, and prints their sizes.
# Arguments go to `cargo build`.
set -euo pipefail
cd "$(dirname "$0")"

out=target/c
arbitree() { (cd ../.. && cargo run --quiet --locked -- "$@"); }
compile() { arm-none-eabi-gcc -mcpu=cortex-m3 -mthumb -Os -std=c99 -Wall -Wextra -Werror -pedantic \
    -ffunction-sections -fdata-sections -Wl,--gc-sections -I"$out" "$@"; }
flash() { arm-none-eabi-size "$1" | awk 'NR == 2 { print $1 + $2 }'; }

cargo build --release --locked "$@"
for sample in line_robot pacman; do
    arbitree export "samples/$sample/$sample.json" --to c -o "samples/embedded/$out" >/dev/null
done
compile c/main.c c/vectors.c "$out/line_robot.c" --specs=nano.specs --specs=rdimon.specs \
    -Wl,--section-start=.vectors=0,--undefined=vectors,--defsym=__stack=0x20030000 -o "$out/line-robot-c"

for firmware in target/thumbv7m-none-eabi/release/line-robot-{rust,bundle} "$out/line-robot-c"; do
    echo "$(basename "$firmware"): $(flash "$firmware") bytes of flash"
    said=$(timeout 120 qemu-system-arm -machine mps2-an385 -nographic -nic none \
        -semihosting-config enable=on,target=native -kernel "$firmware" 2>&1 </dev/null) || true
    echo "$said"
    grep -q 'delivered in 150 moves' <<<"$said"
done

# Pac-Man's graph with the arithmetic that it needs, but without its leaves.
printf '#include "pacman.h"\npacman_graph graph;\n' >"$out/state.c"
compile "$out/pacman.c" "$out/state.c" -nostartfiles --specs=nano.specs -o "$out/pacman" \
    -Wl,--entry=pacman_tick,--unresolved-symbols=ignore-all,-u,pacman_init,-u,pacman_commands,-u,graph
ram=$(arm-none-eabi-size "$out/pacman" | awk 'NR == 2 { print $2 + $3 }')
echo "Pac-Man's graph in C: $(flash "$out/pacman") bytes of flash, $ram of RAM"
[ "$(flash "$out/pacman")" -le 4096 ] && [ "$ram" -le 256 ]

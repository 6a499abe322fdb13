#!/usr/bin/env bash
# Compiles the core for the usual ARM boards and servers, with Debian 12's GCC 12 and clang 14. Arguments go to both.
#
# To optimize all the kernels for each CPU would take minutes. So each CPU gets a build of what its flags can break: the
# primitives, the kernels that use optional instructions, and the code that chooses them. That runs under qemu. Every
# file of the core is then checked once by each compiler, without generating code. Of the levels that generate code,
# -Og is the quickest: -O0 takes four times as long, since it keeps the dead branches of each template.
set -euo pipefail
tools/need.sh aarch64-linux-gnu-gcc-12 gcc-12-aarch64-linux-gnu
tools/need.sh /usr/aarch64-linux-gnu/lib/libc.a libc6-dev-arm64-cross
tools/need.sh clang-14 clang-14
tools/need.sh qemu-aarch64 qemu-user
core=src/restride/core program=build/arm-cpus/filters
mkdir -p "${program%/*}"
ulimit -c 0
gcc=(aarch64-linux-gnu-gcc-12 "$@") clang=(clang-14 --target=aarch64-linux-gnu "$@")

# check WITHOUT COMMAND...: WITHOUT is a CPU of qemu's that runs this build but has no dot products, or else "-".
check() {
    local without=$1 status=0
    shift
    "$@" -Og -static -I$core tools/arm_filters.c $core/isa/dispatch.c $core/system.c -o $program || return
    [ "$(qemu-aarch64 -cpu max $program)" = dots ] || return
    [ "$without" != - ] || return 0
    [ "$(qemu-aarch64 -cpu "$without" $program)" = plain ] || return
    # SIGILL shows that the other kernel has dot products in it, and that this CPU would have trapped them.
    { qemu-aarch64 -cpu "$without" $program dots || status=$?; } &>/dev/null
    [ $status = 132 ]
}

# Where a compiler does not know a CPU, it gets the nearest that it does. GCC 12 calls Neoverse V2 demeter.
failed=0
while read -r board without for_gcc for_clang; do
    check "$without" "${gcc[@]}" "$for_gcc" || { echo "$board fails with GCC $for_gcc" >&2 && failed=1; }
    check "$without" "${clang[@]}" "${for_clang:=$for_gcc}" || { echo "$board fails with clang $for_clang" >&2 && failed=1; }
done <<'CPUS'
any               cortex-a53  -march=armv8-a
Raspberry-Pi-3    cortex-a53  -mcpu=cortex-a53+crc+crypto
Raspberry-Pi-4    cortex-a72  -mcpu=cortex-a72
Raspberry-Pi-5    -           -mcpu=cortex-a76
RK3588            -           -mcpu=cortex-a76.cortex-a55+crypto  -mcpu=cortex-a55+crypto
Jetson-Nano,TX2   cortex-a57  -mcpu=cortex-a57+crc+crypto
Jetson-Xavier     a64fx       -march=armv8.2-a+fp16               -mcpu=carmel
Jetson-Orin       -           -mcpu=cortex-a78ae                  -mcpu=cortex-a78
Graviton-2        -           -mcpu=neoverse-n1
Graviton-3        -           -mcpu=neoverse-v1
Graviton-4        -           -mcpu=demeter                       -mcpu=neoverse-n2
CPUS

mapfile -t files < <(find $core -name '*.c')
"${gcc[@]}" -fsyntax-only "${files[@]}"
"${clang[@]}" -fsyntax-only "${files[@]}"
exit $failed

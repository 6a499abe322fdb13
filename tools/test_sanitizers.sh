#!/usr/bin/env bash
# Builds the sdist with gcc's sanitizers, and runs tests in an ordinary Python that preloads them.
set -euo pipefail

build() {
    rm -rf "build/$1"
    RESTRIDE_BOUNDSCHECK=1 RESTRIDE_CFLAGS="-O1 -g1 -fno-omit-frame-pointer $2" CC=gcc \
        build/build/bin/python -m pip install -q --no-deps --no-build-isolation --no-cache-dir \
        --target "build/$1" build/sdist/*.tar.gz
}

# setarch -R: the sanitizers' fixed shadow memory collides with wide address randomisation.
run() {
    PYTHONPATH=build/$1 setarch -R env LD_PRELOAD="$(gcc -print-file-name="lib$1.so")" \
        build/test/bin/python -m pytest -q --capture=sys "${@:2}"
}

# These flags keep every check and shorten the build. They also make gcc 12 spill masks, so on a CPU with AVX-512 this
# tests the guard in core/isa/avx512.h.
quickly="-fira-region=one --param asan-instrumentation-with-call-threshold=0"
build asan "-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all $quickly" &
asan=$!
build tsan -fsanitize=thread
wait $asan

# Python frees little at exit, so tools/leaks.txt excuses what it and NumPy allocate themselves. With only
# the allocating function in each trace, that excuses nothing of the core's.
PYTHONMALLOC=malloc ASAN_OPTIONS=detect_leaks=1:malloc_context_size=2:allocator_may_return_null=1 \
    LSAN_OPTIONS=suppressions=$PWD/tools/leaks.txt:print_suppressions=0 run asan --without-isas=plain
# ThreadSanitizer cannot follow a child that starts threads after a fork.
OPENBLAS_NUM_THREADS=1 TSAN_OPTIONS=halt_on_error=1:allocator_may_return_null=1 run tsan \
    tests/engine/test_threads.py tests/reduce/test_large_calls.py tests/detect/test_large_decodes.py -k "not fork"

#!/usr/bin/env bash
# Cross-builds the sdist with zig, for the Python version that runs the build (see the Makefile).
# The host's Python headers serve: on 64-bit little-endian Linux they give the same sizes.
set -euo pipefail
out=build/aarch64
rm -rf "$out"
mkdir -p "$out" wheelhouse
PATH=$PWD/build/cross/bin:$PATH
zig=$(python -c 'import ziglang; print(ziglang.__path__[0])')/zig
version=$(python -c 'import sysconfig; print(sysconfig.get_config_var("py_version_nodot"))')

# Debian's pyconfig.h only forwards to a file for the target's architecture, so give it the host's.
config=$(python -c 'import sysconfig as s; print("/usr/include/{MULTIARCH}/python{VERSION}".format(**s.get_config_vars()))')
mkdir -p "$out/include/aarch64-linux-gnu"
[ ! -d "$config" ] || cp -r "$config" "$out/include/aarch64-linux-gnu/"

# With isolation, pip would install aarch64 build tools.
cc="$zig cc -target aarch64-linux-gnu.2.17"
CC=$cc LDSHARED="$cc -shared" CFLAGS="-O2 -DNDEBUG -I'$PWD/$out/include'" _PYTHON_HOST_PLATFORM=linux-aarch64 \
    SETUPTOOLS_EXT_SUFFIX=.cpython-$version-aarch64-linux-gnu.so \
    build/build/bin/python -m pip wheel -q --no-deps --no-build-isolation --no-cache-dir -w "$out" build/sdist/*.tar.gz
auditwheel repair -w "$out/repaired" "$out"/*.whl
python tools/check_wheel.py "$out"/repaired/*aarch64.whl
cp "$out"/repaired/*.whl wheelhouse/

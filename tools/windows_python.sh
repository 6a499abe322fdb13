#!/usr/bin/env bash
# Makes build/windows-python: Windows' own Python, of the version that runs the build, with NumPy and the test tools.
# It needs micromamba, unless WINDOWS_PYTHON names a folder with such a Python's include/ and libs/, which are enough to
# build a wheel but not to test it.
set -euo pipefail
dir=$PWD/build/windows-python
read -r version flags < <(build/build/bin/python -c 'import sys; print("%d.%d" % sys.version_info[:2], sys.abiflags)')
package=python
[ "$flags" != t ] || package=python-freethreading
install=(build/build/bin/python -m pip install -q --upgrade --platform win_amd64 --only-binary :all:
    --target "$dir/Lib/site-packages" numpy)
rm -rf "$dir"
if [ -n "${WINDOWS_PYTHON-}" ]; then
    mkdir -p "$dir"
    cp -r "$WINDOWS_PYTHON"/{include,libs} "$dir"
    exec "${install[@]}"
fi
micromamba create -qy -p "$dir" -c conda-forge --override-channels --platform win-64 "$package=$version" >/dev/null
# pip judges markers by the host, and so would leave out pytest's colorama.
"${install[@]}" colorama ml_dtypes --group test

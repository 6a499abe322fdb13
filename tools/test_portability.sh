#!/usr/bin/env bash
# Installs restride in the other ways that users do, and tests it there. Needs x86-64 and micromamba.
set -euo pipefail
dir=$PWD/build/portability
rm -rf "$dir"
mkdir -p "$dir"

echo "== The oldest Python, NumPy and GCC, as on Ubuntu 20.04 and JetPack 5, from a git URL (so: the last commit)"
micromamba create -qy -p "$dir/oldest" -c conda-forge --override-channels python=3.9 pip >/dev/null
micromamba create -qy -p "$dir/gcc9" -c conda-forge --override-channels gcc_linux-64=9 >/dev/null
gcc9=$dir/gcc9/bin/x86_64-conda-linux-gnu-gcc
CC=$gcc9 LDSHARED="$gcc9 -shared" "$dir/oldest/bin/python" -m pip install -q --no-cache-dir "git+file://$PWD" \
    'numpy==1.21.*' pytest
# The portable kernels stay, since another compiler has built them.
"$dir/oldest/bin/python" -m pytest -q --without-isas=plain

echo "== torch on NumPy 1, which imports DLPack read-only, and an ONNX Runtime without DLPack"
build/test/bin/python -m venv "$dir/numpy1"
"$dir/numpy1/bin/python" -m pip install -q build/wheel/*.whl 'numpy<2' torch==2.14.1 'onnxruntime==1.23.*' ml_dtypes pytest
"$dir/numpy1/bin/python" -m pytest -q tests/interop/test_torch.py tests/interop/test_onnxruntime.py

echo "== A CPU without AVX2"
tools/need.sh qemu-x86_64 qemu-user
version=$(build/test/bin/python -c 'import sysconfig; print(sysconfig.get_python_version())') # the wheel's
# A NumPy without OpenBLAS, whose kernels a host may fix with OPENBLAS_CORETYPE to some that this CPU lacks.
micromamba create -qy -p "$dir/netlib" -c conda-forge --override-channels "python=$version" pip numpy \
    'libblas=*=*netlib' >/dev/null
"$dir/netlib/bin/python" -m pip install -q build/wheel/*.whl pytest
nehalem=(qemu-x86_64 -cpu Nehalem "$dir/netlib/bin/python")
[ "$("${nehalem[@]}" -c 'import restride; print(restride.isa())')" = scalar ]
"${nehalem[@]}" -m pytest -q tests/{slice/test_slice,convert/test_convert,core/test_shortcuts,layout/test_device_layouts}.py

echo "== Intel's tuning, which has more transposes than AMD's"
qemu-x86_64 -cpu Haswell,check=off "$dir/netlib/bin/python" -m pytest -q tests/core/test_kernels.py \
    -k "transposes and avx2"

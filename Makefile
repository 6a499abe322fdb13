# Everything that these targets make lies in build/, apart from the wheels in wheelhouse/.
PYTHON ?= python3
PEERS ?= bench
export PYTHONDONTWRITEBYTECODE = 1
export PIP_DISABLE_PIP_VERSION_CHECK = 1

SOURCES := setup.py pyproject.toml $(shell find src/restride -type f ! -name '*.so' ! -name '*.pyc')
C_FILES := $(filter %.c %.h %.inc,$(SOURCES)) $(wildcard bench/*.c tools/*.h)
CORE_FILES := $(filter %.c,$(SOURCES))
ZIG_CC := build/lint/bin/python -m ziglang cc
WARNINGS := -std=gnu11 -Wall -Wextra -Wshadow -Wstrict-prototypes -Werror
DOT_PRODUCT_TESTS := tests/convert/test_resize.py -k "neon and not nodot"
# One from before Pillow exported its memory, one that leaks what it exports, and one that exports only some safely.
OLD_PILLOWS := build/pillow-10.4.0 build/pillow-11.2.1 build/pillow-12.1.0

# A target with a line of help is no file.
.PHONY: $(shell sed -n 's/^\([a-z0-9-]*\):.*\#\# .*/\1/p' Makefile) native-peers
.SECONDARY:

help: ## List these targets
	@awk -F':.*## ' '/^[a-z0-9-]+:.*## / { printf "  %-20s %s\n", $$1, $$2 }' Makefile

demo: build/demo/installed ## A StridedSlice and a letterboxed NV12 frame: checked, timed and drawn
	@build/demo/bin/python examples/demo.py build/demo.png

# It always runs, since only setup.py notices a deleted file or another flag.
dev: build/build/ready ## Build in place, compiling only what has changed
	build/build/bin/python setup.py -q build_ext --inplace

test: dev build/test/ready ## The test suite, on every set of kernels that this CPU has; ARGS="-k nms" picks some
	PYTHONPATH="$(CURDIR)/src" build/test/bin/python -m pytest -q $(ARGS)

lint: build/lint/installed compile-macos ## Linters, formats, types, stubs and C warnings
	build/lint/bin/ruff check .
	build/lint/bin/ruff format --check .
	PATH=build/lint/bin:$$PATH cython-lint $(filter %.pyx %.pxd %.pxi,$(SOURCES))
	build/lint/bin/clang-format --dry-run --Werror $(C_FILES) tools/*.c
	build/lint/bin/mypy
	PYTHONPATH=tests/support build/lint/bin/python tests/types/check_manual.py
	cd build && lint/bin/stubtest --allowlist ../tools/stubtest-allowlist.txt --ignore-unused-allowlist restride
	for file in $(filter %.c,$(C_FILES)); do $(CC) $(WARNINGS) -O2 -c $$file -o build/lint/native.o || exit; done
	for target in aarch64-linux-gnu x86_64-windows-gnu; do \
		$(ZIG_CC) -target $$target $(WARNINGS) -O1 -c src/restride/core/system.c -o build/lint/system.o || exit; \
	done

docs: build/docs/ready ## The manual as a site with search and the API's reference, in build/site
	NO_MKDOCS_2_WARNING=1 build/docs/bin/mkdocs build

examples: build/examples/installed build/models/fetched ## A face mesh, OCR and a person cut out, drawn in build/
	build/examples/bin/python examples/make_samples.py build/samples
	build/examples/bin/python examples/face_mesh.py build/models build/samples/clip.mp4 build/face_mesh
	build/examples/bin/python examples/read_page.py build/models build/samples/page.png build/read_page.png
	build/examples/bin/python examples/cut_out_person.py build/models build/samples/portrait.png build/cut_out_person.png

bench: build/$(PEERS)/installed build/models/fetched ## The benchmarks; ARGS=race picks one, ARGS=--help lists them, PEERS=interop adds torch
	@$(MAKE) -s native-peers
	build/$(PEERS)/bin/python -m bench $(ARGS)

# The benchmarks run without either of these, so a failure is ignored. Pillow-SIMD needs AVX2.
native-peers:
	-if command -v apt-get >/dev/null; then tools/need.sh libyuv.so.0 libyuv0; fi
	-if grep -qsw avx2 /proc/cpuinfo; then $(MAKE) build/pillow-simd/built; fi

bench-neon: ## NEON instruction counts and pipeline models; ARGS=frames picks one race
	@for tool in qemu-aarch64 llvm-mca-19 micromamba; do \
		command -v $$tool >/dev/null || { echo "bench-neon needs $$tool: see docs/platforms.md" >&2; exit 1; }; \
	done
	$(MAKE) build/aarch64/installed
	DEBS=libyuv0 tools/arm_python.sh build/arm-peers opencv-python-headless pillow
	PYTHONPATH=build/aarch64/site build/cross/bin/python -m bench.neon build/arm-peers/python $(ARGS)

bench-free-threads: build/free-threads/installed ## Small calls from two threads against one, on Python 3.14 without a GIL
	build/free-threads/bin/python -m bench.callers

wheel-aarch64: build/aarch64/built ## Cross-build a manylinux_2_17 wheel into wheelhouse/

test-aarch64: build/aarch64/installed ## The test suite on that wheel, on an emulated Cortex-A53; its filters on an A76
	tools/arm_python.sh build/arm
	PYTHONPATH=build/aarch64/site RESTRIDE_ISA=neon EMULATED=1 build/arm/python -m pytest -q --without-isas=plain
	PYTHONPATH=build/aarch64/site QEMU_CPU=cortex-a76 EMULATED=1 build/arm/python -m pytest -q $(DOT_PRODUCT_TESTS)

compile-arm: ## Compile the core for the usual ARM boards with GCC 12 and clang 14, and run its dot products
	tools/compile_arm.sh $(WARNINGS)

wheel-windows: build/windows/built ## Cross-build a win_amd64 wheel into wheelhouse/; needs micromamba

test-windows: build/windows/built ## The test suite on that wheel, under Wine
	tools/test_windows.sh

compile-macos: build/lint/ready ## Compile and link the core for macOS on arm64, with warnings as errors
	$(ZIG_CC) -target aarch64-macos.11.0 $(WARNINGS) -O1 -g0 -shared $(CORE_FILES) -o build/lint/core.dylib

test-free-threads: build/free-threads/installed ## The test suite on Python 3.14 without a GIL; needs micromamba
	build/free-threads/bin/python -m pytest -q --without-isas=scalar,plain

test-avx512: build/sdist/built build/test/ready ## The AVX-512 kernels over SIMDe, for a CPU that lacks them; needs micromamba
	tools/test_avx512.sh

test-interop: build/interop/installed $(OLD_PILLOWS:=/unpacked) build/av-15.1.0/unpacked build/opencv4/fetched build/detectors/fetched build/models/fetched ## Against LiteRT, ONNX Runtime, torch, Ultralytics, OpenCV, Pillow, PyAV and GStreamer
	build/interop/bin/python -m pytest -q tests/interop --ignore tests/interop/opencv4 --ignore tests/interop/detectors
	PYTHONPATH=build/detectors build/interop/bin/python -m pytest -q tests/interop/detectors
	PYTHONPATH=build/opencv4 build/interop/bin/python -m pytest -q tests/interop/opencv4
	PYTHONPATH=build/av-15.1.0 build/interop/bin/python -m pytest -q tests/interop/test_pyav.py -k garbage_collection
	for pillow in $(OLD_PILLOWS); do \
		PYTHONPATH=$$pillow build/interop/bin/python -m pytest -q tests/interop/test_pillow.py || exit; \
	done

processors: build/interop/installed build/processors/fetched build/pillow-12.1.0/unpacked ## Compare ImageProcessor with its libraries, and record their digests
	PYTHONPATH=tests:build/processors build/interop/bin/python tools/record_processors.py $(ARGS)
	PYTHONPATH=tests:build/pillow-12.1.0:build/processors build/interop/bin/python tools/record_processors.py $(ARGS)

test-sanitizers: build/sdist/built build/test/ready ## Under AddressSanitizer, UBSan and ThreadSanitizer
	tools/test_sanitizers.sh

test-portability: build/test/installed ## The oldest Python and GCC, NumPy 1, a pre-AVX2 CPU, a git URL
	tools/test_portability.sh

fuzz: dev build/test/ready ## Random jobs against NumPy; ARGS="seconds first-seed"
	PYTHONPATH="$(CURDIR)/src" build/test/bin/python tests/fuzz.py $(ARGS)

clean: ## Remove all that was built
	rm -rf build dist wheelhouse src/*.egg-info $$(find src -name '*.so')

# An environment for each dependency group of pyproject.toml. "installed" adds restride to it.
build/%/ready: pyproject.toml
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install -q 'pip>=25.1'
	$(@D)/bin/python -m pip install -q numpy --group $*
	@touch $@

build/%/installed: build/%/ready build/wheel/built
	$(@D)/bin/python -m pip install -q --no-deps --force-reinstall build/wheel/*.whl
	@touch $@

build/av-%/unpacked: | build/interop/ready
	build/interop/bin/python -m pip install -q --no-deps --upgrade --target $(@D) av==$*
	@touch $@

build/pillow-%/unpacked: | build/interop/ready
	build/interop/bin/python -m pip install -q --no-deps --upgrade --target $(@D) pillow==$*
	@touch $@

# It has Pillow's name, so it lies outside the environments. Resizing needs none of its codecs.
build/pillow-simd/built: | build/build/ready
	CC="$(CC) -mavx2" build/build/bin/python -m pip install -q --no-deps --no-cache-dir --upgrade --target $(@D) \
		-C zlib=disable -C jpeg=disable pillow-simd
	@touch $@

# It links the objects that `make dev` compiles. build/lib.* may hold modules that are gone from the source.
build/wheel/built: $(SOURCES) build/build/ready | dev
	rm -rf $(@D) build/bdist.* build/lib.*
	build/build/bin/python -m pip wheel -q --no-deps --no-build-isolation -w $(@D) .
	@touch $@

build/sdist/built: $(SOURCES) MANIFEST.in build/build/ready
	rm -rf $(@D)
	build/build/bin/python -m build -qq --sdist --no-isolation -o $(@D) .
	@touch $@

build/aarch64/built: build/sdist/built build/cross/ready tools/wheel_aarch64.sh tools/check_wheel.py
	tools/wheel_aarch64.sh
	@touch $@

build/aarch64/installed: build/aarch64/built
	rm -rf $(@D)/site
	build/cross/bin/python -m pip install -q --no-deps --platform manylinux2014_aarch64 --target $(@D)/site \
		$(@D)/repaired/*.whl
	@touch $@

build/free-threads/ready: pyproject.toml
	rm -rf $(@D)
	micromamba create -qy -p $(abspath $(@D)) -c conda-forge --override-channels python-freethreading=3.14 'pip>=25.1' >/dev/null
	$(@D)/bin/python -m pip install -q numpy --group test
	@touch $@

# That Python's own CFLAGS ask for link-time optimization, which compiles everything twice.
build/free-threads/installed: build/free-threads/ready build/sdist/built
	CFLAGS=-O2 $(@D)/bin/python -m pip install -q --no-deps --no-cache-dir --force-reinstall build/sdist/*.tar.gz
	@touch $@

build/windows-python/ready: tools/windows_python.sh pyproject.toml | build/build/ready
	tools/windows_python.sh
	@touch $@

build/windows/built: build/sdist/built build/cross/ready build/windows-python/ready tools/wheel_windows.sh \
		tools/check_wheel.py
	tools/wheel_windows.sh
	@touch $@

# On PYTHONPATH, it stands in for an environment's OpenCV 5.
build/opencv4/fetched: | build/build/ready
	build/build/bin/python -m pip install -q --no-deps --upgrade --target $(@D) 'opencv-python-headless<5'
	@touch $@

# Ultralytics changes OpenCV, Pillow and torch as it is imported, so its tests have a process of their own.
build/detectors/fetched build/processors/fetched: build/%/fetched: pyproject.toml | build/interop/ready
	build/interop/bin/python -m pip install -q --no-deps --upgrade --target $(@D) --group $*
	@touch $@

build/models/fetched: examples/fetch_models.py | build/build/ready
	build/build/bin/python examples/fetch_models.py $(@D)
	@touch $@

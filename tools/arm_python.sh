#!/usr/bin/env bash
# arm_python.sh DIR [PACKAGE...]: makes DIR/python, an emulated aarch64 Python 3.11 with NumPy, pytest
# and those packages, and with the Debian packages that DEBS names.
# It needs Debian 12, and leaves the system's own apt state alone.
# The CPU is a Cortex-A53, which traps anything beyond ARMv8.0; QEMU_CPU picks another.
set -euo pipefail
"$(dirname "$0")/need.sh" qemu-aarch64 qemu-user
mkdir -p "$1"
dir=$(cd "$1" && pwd -P)
shift
[ -x "$dir/python" ] && exit
root=$dir/sysroot apt=$dir/apt
rm -rf "$root" "$apt" "$dir/venv"
mkdir -p "$apt/lists/partial" "$apt/archives/partial" "$root" "$dir/venv/bin"

# A private apt state that believes it is an empty arm64 machine.
: >"$apt/status"
cat >"$apt/conf" <<CONF
#clear APT::Architectures;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
APT::Architecture "arm64";
APT::Architectures { "arm64"; };
APT::Sandbox::User "$(id -un)";
Acquire::Retries "3";
Dir::State "$apt";
Dir::State::status "$apt/status";
Dir::Cache "$apt";
CONF
apt-get -c "$apt/conf" -qq update
apt-get -c "$apt/conf" -qq install -y --download-only --no-install-recommends python3.11 libstdc++6 ${DEBS:-} >/dev/null
for deb in "$apt"/archives/*.deb; do dpkg-deb -x "$deb" "$root"; done
# Absolute links would lead out of the sysroot, to x86 files.
find "$root" -type l -lname '/*' -print0 | while IFS= read -r -d '' link; do
    ln -sfnr "$root$(readlink "$link")" "$link"
done
# qemu prefers the sysroot's copy of any absolute path, so keep only what Python needs.
rm -rf "$apt" "${root:?}"/{bin,sbin,var,usr/sbin,usr/share}
find "$root/usr/bin" -mindepth 1 ! -name python3.11 -delete
python3 -m compileall -qq "$root/usr/lib/python3.11" || true

platforms=(--platform manylinux2014_aarch64)
for minor in $(seq 17 36); do platforms+=(--platform "manylinux_2_${minor}_aarch64"); done
python3 -m pip install -q --no-warn-conflicts --root-user-action ignore --only-binary :all: --python-version 3.11 \
    "${platforms[@]}" --target "$dir/venv/lib/python3.11/site-packages" numpy pytest "$@"

# A virtual environment whose interpreter is a script. -0 makes that sys.executable, so that tests
# can start subprocesses without binfmt.
printf 'home = %s\n' "$root/usr/bin" >"$dir/venv/pyvenv.cfg"
printf '#!/usr/bin/env bash\nexec qemu-aarch64 -cpu "${QEMU_CPU:-cortex-a53}" -L %q -0 %q %q "$@"\n' \
    "$root" "$dir/venv/bin/python" "$root/usr/bin/python3.11" >"$dir/venv/bin/python"
chmod +x "$dir/venv/bin/python"
cp "$dir/venv/bin/python" "$dir/python"

# shellcheck shell=bash
# A fresh Debian system in a folder, for scripts/check-debian and scripts/check-aarch64. Needs root.

# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

# make_debian_root RELEASE FOLDER
# Bootstraps the release unless FOLDER already holds it, and copies the checkout to /clprec there.
make_debian_root() {
  local release=$1 folder=$2
  if ((EUID != 0)); then
    echo "Run this as root: it needs debootstrap and chroot." >&2
    exit 2
  fi
  install_packages debootstrap debian-archive-keyring git rsync
  if [[ ! -e $folder/bootstrapped ]]; then
    mkdir -p "$folder"
    # All releases share the script of sid, and an older debootstrap lacks their links to it.
    debootstrap --variant=minbase "$release" "$folder" http://deb.debian.org/debian sid >/dev/null
    # An installed Debian has these updates, which bring the current Chromium.
    echo "deb http://deb.debian.org/debian-security $release-security main" >>"$folder/etc/apt/sources.list"
    touch "$folder/bootstrapped"
  fi
  # A minimal system may lack this name, by which the browser tests reach their browser.
  echo "127.0.0.1 localhost" >"$folder/etc/hosts"
  # Debian's GCC and CMake are too old, so the scripts need micromamba there, and its certificates.
  local micromamba
  micromamba=$(command -v micromamba) || { echo "This check needs micromamba." >&2 && exit 2; }
  install -D "$micromamba" "$folder/usr/local/bin/micromamba"
  install -D -m 644 /etc/ssl/certs/ca-certificates.crt "$folder/etc/ssl/outer-certificates.crt"
  echo "ssl_verify: /etc/ssl/outer-certificates.crt" >"$folder/root/.mambarc"
  git -C "$root" ls-files -z --cached --others --exclude-standard |
    rsync --archive --from0 --files-from=- --ignore-missing-args "$root" "$folder/clprec"
}

# in_debian_root FOLDER COMMANDS
# Runs bash commands in /clprec there, keeping only PoCL's variables of the environment. The mounts
# are private, so they vanish when the commands end.
in_debian_root() {
  # shellcheck disable=SC2016  # The inner shell expands these.
  unshare --mount bash -ec '
    for shared in proc sys dev; do mount --rbind "/$shared" "$1/$shared"; done
    exec chroot "$1" env -i HOME=/root PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin LANG=C.UTF-8 \
      $(env | grep ^POCL_) bash -ec "cd /clprec; $2"' bash "$@"
}

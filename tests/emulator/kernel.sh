# shellcheck shell=bash
# The emulated machine's kernel. scripts/install-deps unpacks it and does not install it, since that
# would also bring in udev and change what the host boots.

KERNEL_FOLDER=${XDG_CACHE_HOME:-~/.cache}/cloison-emulator
# In about the order that they load in. Some kernels have some built in.
KERNEL_MODULES=(virtio virtio_ring virtio_pci_{legacy_dev,modern_dev} virtio_pci virtio_console
    netfs fscache 9pnet 9pnet_virtio 9p)

# kernel_file FOLDER GLOB: the newest such file of a kernel that is installed or unpacked there.
kernel_file() {
    { find "$1"/{boot,lib/modules,usr/lib/modules} -type f -name "$2" 2>/dev/null || true; } |
        sort -V | tail -n 1
}

has_kernel() {
    [[ -n $(kernel_file "$1" 'vmlinuz*') ]]
}

# Prints the packages of today's kernel that any of the given packages depend on.
kernel_dependencies() {
    LC_ALL=C apt-cache depends "$@" 2>/dev/null |
        sed -En 's/^ *Depends: (linux-(image|modules)-[0-9].*)/\1/p'
}

# Debian has one package. Ubuntu's has another name, and depends on a second for its modules.
kernel_packages() {
    local image
    image=$(kernel_dependencies linux-image-amd64 linux-image-virtual) && [[ -n $image ]] || return
    echo "$image"
    kernel_dependencies "$image"
}

# Fills KERNEL_FOLDER in one step, so that another run sees all of it or nothing.
unpack_kernel() (
    local packages package module unwanted=(! -name 'vmlinuz*')
    mapfile -t packages < <(kernel_packages)
    ((${#packages[@]} > 0)) && mkdir -p "${KERNEL_FOLDER%/*}" || exit
    staging=$(mktemp -d "$KERNEL_FOLDER.XXXXXX") || exit
    trap 'rm -rf "$staging"' EXIT
    cd "$staging" && apt-get -q download "${packages[@]}" || exit
    for package in *.deb; do
        dpkg-deb --extract "$package" kernel || exit
    done
    for module in "${KERNEL_MODULES[@]}"; do
        unwanted+=(! -name "$module.ko*")
    done
    find kernel \( ! -type d "${unwanted[@]}" -o -type d -empty \) -delete
    mv -T kernel "$KERNEL_FOLDER" || has_kernel "$KERNEL_FOLDER"
)

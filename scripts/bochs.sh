# Runs programs on an emulated CPU with AVX-512, which neither qemu nor valgrind has.
# Source it after cross.sh.

emulated_cpu=tigerlake
guest=$scratch/guest
mkdir -p "$guest"/{bin,dev,proc,sys,tmp,jobs,results}

# add_program FILE: puts it in the guest's /bin, with the libraries that it links.
add_program() {
  strip -o "$guest/bin/${1##*/}" "$1"
  ldd "$1" | grep -o '/[^ ]*' | xargs cp -L --parents -t "$guest"
}

need_linux() {
  local package
  linux=$tools/vmlinuz
  [ ! -f "$linux" ] || return 0
  package=$(apt-cache depends linux-image-cloud-amd64 | awk '/Depends/ { print $2 }')
  (cd "$scratch" && apt-get download -qq "$package" 2>/dev/null)
  dpkg-deb --fsys-tarfile "$scratch"/linux-image*.deb | tar -xO --wildcards './boot/vmlinuz*' >"$scratch/vmlinuz"
  mv "$scratch/vmlinuz" "$linux"
}

# Runs the file `command` in each folder of $guest/jobs, and leaves what it printed and its status in
# $guest/results, as JOB.out, JOB.err and JOB.status.
run_jobs() {
  need bochs bochsbios bochs-term vgabios busybox-static cpio dosfstools mtools syslinux
  need_linux
  cp /bin/busybox "$guest/bin"
  cat >"$guest/init" <<'INIT'
#!/bin/busybox sh
/bin/busybox --install -s /bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
for job in $(ls /jobs); do
  echo "job $job"
  (cd "/jobs/$job" && sh command) </dev/null >"/results/$job.out" 2>"/results/$job.err"
  echo $? >"/results/$job.status"
done
stty -F /dev/ttyS1 raw 115200
tar -czf /dev/ttyS1 results
poweroff -f
INIT
  chmod +x "$guest/init"

  local disk=$scratch/disk cylinders=1000
  (cd "$guest" && find . | cpio --quiet -o -H newc -R 0:0) >"$scratch/initrd"
  # Bochs misreports the size of the compacted register state, and Linux would then turn AVX off.
  echo 'default vmlinuz initrd=initrd console=ttyS0,115200 quiet panic=-1 mitigations=off' \
    'cryptomgr.notests clearcpuid=xsaves,xsavec,fsrm,pku' >"$scratch/syslinux.cfg"
  mkfs.fat -C -g 16/63 "$disk" $((cylinders * 16 * 63 / 2)) >/dev/null
  mcopy -i "$disk" "$linux" "$scratch"/{initrd,syslinux.cfg} ::
  syslinux "$disk"
  cat >"$scratch/bochsrc" <<BOCHS
cpu: model=$emulated_cpu, ips=100000000, reset_on_triple_fault=0
megs: 2048
clock: sync=none
display_library: term
speaker: enabled=0
sound: driver=dummy
ata0-master: type=disk, path=$disk, mode=flat, cylinders=$cylinders, heads=16, spt=63
boot: disk
com1: enabled=1, mode=file, dev=$scratch/console
com2: enabled=1, mode=file, dev=$scratch/results.tar.gz
log: $scratch/bochs.log
BOCHS
  # Debian's build starts in its debugger, and ends with a failure even when the guest turns it off.
  echo continue >"$scratch/debugger"
  TERM=vt100 bochs -q -f "$scratch/bochsrc" -rc "$scratch/debugger" </dev/null >/dev/null 2>&1 || true
  tar -xzmf "$scratch/results.tar.gz" -C "$guest" || fail "$(tail -n 20 "$scratch"/{console,bochs.log})"
}

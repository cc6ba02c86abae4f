#!/bin/sh
# Times the whole library beside its peers, and writes JSON files for losses.py, plot.py and tables.py.
#
# usage: sweep.sh TANDEM_BENCH DIRECTORY [PART...]    (default: all)
#   small medium large  every routine on device and host arrays, against cuSOLVER: n up to 1000, 3001 and 8191
#   huge largest        n = 16384 and 32768, for the calls that take a few seconds at most
#   upper sides         from n = 8191 on, the upper triangle beyond potrf, and n right-hand sides, likewise
#   shapes              tall and wide matrices, likewise
#   thresholds          host arrays against the host LAPACK, at the sizes where Tandem overtakes it
#   corners             the same through the drop-in, for the smallest calls that it sends to the GPU
#   plots               the curves of docs/reference/performance.md
#   headline families   the tables of README.md, and the others of that page
set -u
bench=${1:?the path of tandem-bench} directory=${2:?a directory for the results}
shift 2
mkdir -p "$directory" || exit
status=0

# malloc keeps the pages that it has, and spares each large case the time to touch new ones.
export MALLOC_MMAP_MAX_=0 MALLOC_TRIM_THRESHOLD_=100000000000

# Drivers that only add a name or a subset to one of these are left out.
factors="getrf potrf geqrf gelqf"
inverses="getri potri trtri lauum"
estimates="gecon pocon trcon"
solves="getrs potrs trtrs unmqr"
hermitian="hetrd stedc hegst heevd hegvd"
general="gehrd gebrd gesdd gelsd"
forming="ungqr ungtr unghr ungbr"
applying="unmtr unmhr unmbr"

run() {
  count=$((count + 1))
  "$bench" --backend cuda --json "$directory/$part-$count.json" "$@" || status=1
}

# The testers check the results. Here the checks would take most of the time.
quickly() { run --peer-once 0.2 --no-check "$@"; }
on_both() { quickly --memory device,host --peers cusolver "$@"; }
# At these sizes cuSOLVER would mostly wait for cudaMemcpy on host arrays.
on_each() { on_both --peer-memory device --niter 1 "$@"; }
# Beside calls this long, what a first call costs is small.
once() { on_each --warmup 0 "$@"; }
table() { run --peers cusolver --peer-once 1 --no-check "$@"; }
curve() { run --memory host,device --peers cusolver,lapack --peer-once 1 --niter 2 "$@"; }

# OpenBLAS's threads spin for 2^23 cycles after a call, not 2^28, and the next row need not wait for them.
against_lapack() { OPENBLAS_THREAD_TIMEOUT=23 quickly --memory host --peers lapack "$@"; }
through_drop_in() {
  libraries=$(ldd "$bench" | sed -n 's|.*=> \(.*\)/libtandem\.so.*|\1|p')
  LD_PRELOAD=$libraries/libtandem_lapack.so against_lapack --drop-in "$@"
}

# Those precisions of some routines.
only() {
  letters=$1
  shift
  for routine; do
    for letter in $letters; do
      case $letter$routine in
        [sd]un*) echo "${letter}or${routine#un}" ;;
        [sd]he*) echo "${letter}sy${routine#he}" ;;
        *) echo "$letter$routine" ;;
      esac
    done
  done
}

[ $# -gt 0 ] || set -- small medium large huge largest upper sides shapes thresholds corners plots headline families
for part; do
  count=0
  case $part in
    small)
      on_both $factors $inverses $solves $hermitian $general $forming geev -n 64,256,1000 -L -U --nrhs 1,n
      ;;
    medium)
      on_both $factors $inverses $estimates $solves $hermitian -n 3001 -L -U --nrhs 1,n --niter 2
      on_each $general $forming $applying geev -n 3001 --nrhs n
      ;;
    large)
      on_each $factors $inverses $estimates -n 8191 -L -U
      on_each $solves $forming $applying stedc hegst -n 8191 --nrhs n
      once hetrd heevd hegvd $general $(only "s d c" geev) -n 8191
      ;;
    huge)
      on_each $factors $inverses -n 16384 -L -U
      on_each $estimates $solves mixed_gesv mixed_posv hegst ungqr -n 16384
      on_each ungtr unmtr stedc $(only "s d c" unghr ungbr unmhr unmbr) -n 16384 --nrhs n
      once hetrd heevd hegvd $(only "s d c" $general) -n 16384
      ;;
    largest)
      once getrf potrf geqrf potri trtri lauum $(only "s d" gelqf getri ungqr hegst) mixed_gesv mixed_posv -n 32768
      once potrf -n 32768 -U
      on_each getrs potrs trtrs $estimates -n 32768
      # cuSOLVER's refuses this size.
      quickly --memory device,host --peers none --niter 1 unmqr -n 32768
      ;;
    upper)
      on_each pocon trcon potrs trtrs hegst -n 8191,16384 -U
      on_each potrs trtrs ungtr unmtr -n 8191 -U --nrhs n
      once hetrd heevd hegvd -n 8191,16384 -U
      once ungtr unmtr -n 16384 -U --nrhs n
      on_each pocon trcon potrs trtrs -n 32768 -U
      once potri trtri lauum $(only "s d" hegst) -n 32768 -U
      ;;
    sides)
      on_each $solves -n 16384 --nrhs n
      once $(only "s d" getrs potrs) trtrs -n 32768 --nrhs n
      quickly --memory device,host --peers none --niter 1 --warmup 0 $(only "s d" unmqr) -n 32768 --nrhs n
      ;;
    shapes)
      on_both getrf geqrf gels -N 65537,127 -N 8191,1000 -N 1000,8191
      on_both gesdd -N 65537,127 -N 8191,1000
      ;;
    thresholds)
      against_lapack $factors gesv posv ungqr gels $inverses $estimates hegst -n 192,256,384,512,768
      against_lapack $hermitian heevr $general $forming geev hseqr -n 64,96,128,192,256 -JV -JN
      against_lapack $solves -n 1024,2048 --nrhs 1,256
      ;;
    corners)
      python3 -B "$(dirname "$0")/../tools/threshold_cases.py" >"$directory/corners.flags" || exit
      while read -r flags; do through_drop_in $flags; done <"$directory/corners.flags"
      ;;
    plots)
      curve dgetrf dpotrf dgeqrf -n 256:8192:x2
      curve dsyevd dgesdd -n 256:4096:x2
      curve dgeev -n 256:2048:x2
      # Beyond, the host LAPACK takes minutes.
      run --memory host,device --peers cusolver --peer-once 1 --niter 1 dgetrf dpotrf dgeqrf -n 16384
      run --memory host,device --peers cusolver --peer-once 1 --niter 1 dsyevd dgesdd -n 8192
      run --memory host,device --peers cusolver --peer-once 1 --niter 1 dgeev -n 4096
      ;;
    headline)
      table dgetrf dpotrf dgeqrf dgesv dsgesv -n 16384 --memory device,host
      table dpotri -n 16384 --memory device
      table dsyevd -n 16384 -JV -JN --memory device --niter 1
      table dgesdd -n 8192 --memory device
      table dgeev -n 4096 --memory device
      table zhegvd -n 16384 --memory device --niter 1
      ;;
    families)
      table dgetrf dpotrf dgeqrf -n 2048,8192 --memory device
      table dsytrd dsyevd dsygvd zhegvd -n 512,1024,4096 --memory device
      table dgebrd dgesdd -n 1024,4096 --memory device
      table dgeev -n 1024 --memory device
      table dgetrs dpotrs dtrtrs -n 8192 --nrhs 1,n --memory device
      table $(only "s c z" getrf potrf geqrf) -n 8192 --memory device
      ;;
    *)
      echo "$0: there is no part '$part'" >&2
      exit 2
      ;;
  esac
done
exit $status

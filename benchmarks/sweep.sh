#!/bin/sh
# Times the whole library beside its peers, and writes JSON files for losses.py and plot.py.
#
# usage: sweep.sh TANDEM_BENCH DIRECTORY [PART...]    (default: all)
#   small medium large  every routine on device and host arrays, against cuSOLVER: n up to 1000, 3001 and 8191
#   huge largest        n = 16384 and 32768, for the routines that take a few seconds at most
#   shapes              tall and wide matrices, likewise
#   thresholds          host arrays against the host LAPACK, at the sizes where Tandem overtakes it
#   corners             the same for the smallest calls that the present thresholds send to the GPU
#   plots               the curves of docs/performance.md
set -u
bench=${1:?the path of tandem-bench} directory=${2:?a directory for the results}
shift 2
mkdir -p "$directory" || exit
status=0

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
on_device() { quickly --memory device --peers cusolver --niter 1 "$@"; }
# At these sizes cuSOLVER would mostly wait for cudaMemcpy.
on_host() { quickly --memory host --peers none --niter 1 "$@"; }
on_each() {
  on_device "$@"
  on_host "$@"
}
curve() { run --memory host,device --peers cusolver,lapack --peer-once 1 --niter 2 "$@"; }

# OpenBLAS's threads spin for 2^23 cycles after a call, not 2^28, and the next row need not wait for them.
against_lapack() { OPENBLAS_THREAD_TIMEOUT=23 quickly --memory host --peers lapack "$@"; }

[ $# -gt 0 ] || set -- small medium large huge largest shapes thresholds corners plots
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
      on_each $factors $inverses -n 8191 -L -U
      on_each $solves $forming $applying $hermitian -n 8191 --nrhs n
      on_each $general -n 8191
      ;;
    huge)
      on_each getrf potrf geqrf -n 16384 -L -U
      on_device getri potri getrs potrs ungqr mixed_gesv mixed_posv heevd -n 16384
      ;;
    largest)
      on_device getrf potrf geqrf -n 32768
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
      while read -r flags; do against_lapack $flags; done <"$directory/corners.flags"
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
    *)
      echo "$0: there is no part '$part'" >&2
      exit 2
      ;;
  esac
done
exit $status

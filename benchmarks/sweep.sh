#!/bin/sh
# Times the whole library beside its peers, and writes JSON files for losses.py and plot.py.
#
# usage: sweep.sh TANDEM_BENCH DIRECTORY [PART...]    (default: all)
#   small medium large  every routine on device arrays, against cuSOLVER
#   shapes              tall and wide matrices, likewise
#   thresholds          host arrays against the host LAPACK, at the sizes where Tandem overtakes it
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
hermitian="hetrd ungtr stedc hegst heevd hegvd"
general="gehrd unghr gebrd ungbr gesdd gelsd geev"

run() {
  count=$((count + 1))
  "$bench" --backend cuda --json "$directory/$part-$count.json" "$@" || status=1
}

# The testers check the results. Here the checks would take most of the time.
on_device() { run --memory device --peers cusolver --peer-once 0.2 --no-check --niter 2 "$@"; }
from_host() { run --memory host --peers lapack --peer-once 0.2 --no-check "$@"; }
curve() { run --memory host,device --peers cusolver,lapack --peer-once 1 --niter 2 "$@"; }

[ $# -gt 0 ] || set -- small medium large shapes thresholds plots
for part; do
  count=0
  case $part in
    small)
      on_device $factors $inverses $solves ungqr $hermitian $general -n 64,256,1000 -L -U --nrhs 1,n
      ;;
    medium)
      on_device $factors $inverses $solves ungqr $hermitian gehrd gebrd gesdd -n 3001 -L -U --nrhs 1,n
      ;;
    large)
      on_device $factors $inverses -n 8191 -L -U
      ;;
    shapes)
      on_device getrf geqrf gels -N 65537,127 -N 8191,1000 -N 1000,8191
      on_device gesdd -N 65537,127
      ;;
    thresholds)
      from_host $factors gesv posv ungqr gels $inverses $estimates hegst -n 192,256,384,512,768
      from_host $hermitian heevr $general hseqr -n 64,96,128,192,256 -JV -JN
      from_host $solves -n 1024,2048 --nrhs 1,256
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

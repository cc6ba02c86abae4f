#!/bin/sh
# Residual checks on a GPU, at sizes that are no multiple of any block. Exits with 77 if there is no GPU.
# It needs only the tandem-tester beside it, so it also runs in a copy of the build tree.
#
# usage: gpu_residuals.sh [PART...]    parts: shapes factor solve drivers large (default: all)

tester=$(dirname "$0")/tandem-tester
status=0

run() {
  echo "# tandem-tester $*"
  "$tester" --backend cuda "$@"
  case $? in
    0) ;;
    77) exit 77 ;;
    *) status=1 ;;
  esac
}

[ $# -gt 0 ] || set -- shapes factor solve drivers large
for part; do
  case $part in
    shapes)
      run getrf -N 5003,1031 -N 1031,5003 -N 70001,131 -N 131,20011 --memory host,pinned,device --panel cpu,gpu
      ;;
    factor)
      run getrf potrf -n 1031,4099 -L -U --memory host,pinned,device --panel cpu,gpu
      ;;
    solve)
      run getrs potrs trtrs -n 2053 --nrhs 1,131 -L -U --trans N,T,C --diag N,U --memory host,device
      ;;
    drivers)
      run gesv posv -n 2053 --nrhs 3,n -L -U --memory host,pinned,device --panel cpu,gpu
      ;;
    large)
      run getrf potrf -n 9001 -L -U --memory host,device --panel gpu
      run dgesv dposv -n 17011 --memory host,device --panel cpu,gpu
      ;;
    *)
      echo "$0: there is no part '$part'" >&2
      exit 2
      ;;
  esac
done
exit $status

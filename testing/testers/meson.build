# What the testers share with tandem-bench. None of its own work is worth the time to optimize it.
harness = static_library('harness',
  'batch_workload.cpp', 'command_line.cpp', 'flags.cpp', 'host_lapack_peer.cpp', 'measure.cpp', 'program.cpp',
  'sizes.cpp', 'sweep.cpp', 'workload.cpp', 'report/json.cpp', 'report/table.cpp',
  dependencies: [
    problems_dep,
    fmt_dep,
    dependency('CLI11', include_type: 'system'),
    dependency('nlohmann_json', include_type: 'system'),
  ],
  cpp_pch: '../precompiled_standard.hpp',
  implicit_include_directories: false,
  override_options: ['optimization=0'],
)
harness_dep = declare_dependency(link_with: harness, dependencies: problems_dep)

tester = executable('tandem-tester', 'main.cpp',
  dependencies: harness_dep,
  install: true,
  install_rpath: tandem_install_rpath,
)

ln = find_program('ln')
tester_links = {}
foreach routine : lapack_names
  name = 'testing_' + routine
  link = custom_target(name,
    output: name,
    command: [ln, '-sf', 'tandem-tester', '@OUTPUT@'],
    depends: tester,
    build_by_default: true,
  )
  tester_links += {name: link}
  install_symlink(name, pointing_to: 'tandem-tester', install_dir: get_option('bindir'))
endforeach

if get_option('tests').disabled()
  subdir_done()
endif

every_path = [
  '--backend', 'sim', '-n', '1,45', '-N', '50,23', '-N', '23,50', '--nrhs', '1,n', '-L', '-U', '--trans', 'N,T,C',
  '--diag', 'N,U', '--side', 'L,R', '--norm', '1,I', '-k', '9,all',
  '-JV', '-JN', '--compz', 'I,V', '--itype', '1,2,3', '--fraction', '0.2,0.5', '--vrange', '-0.5,1',
  '--active', 'all', '--active', '3,40', '--vect', 'Q,P', '--rcond', '-1,0.3', '--sense', 'N,B', '-LV', '-RV', '-RN',
  '--sort', 'N,S',
  '--memory', 'host,pinned,device', '--panel', 'cpu,gpu', '--nb', '7,16', '--precision', 'auto,fp16,split_fp16',
]
foreach name, link : tester_links
  # The suite has every pair of gesvd's jobs.
  jobs = name.endswith('gesvd') ? ['--jobu', 'N,A', '--jobv', 'O'] : ['--jobu', 'N,S,O,A']
  stages = name.endswith('2stage') ? ['--stages', '2'] : []
  test(name, find_program('env'),
    args: [link, every_path, jobs, stages],
    env: one_blas_thread,
    suite: 'testers',
    timeout: 120,
  )
endforeach

foreach backend : ['cpu', 'sim']
  test('batches on ' + backend, tester,
    args: ['all', '--batch', '35', '--backend', backend, '-n', '1,9,30', '-N', '9,4', '-L', '-U', '--memory', 'host,device', '-l'],
    env: one_blas_thread,
    suite: 'testers',
    timeout: 120,
  )
endforeach

# OpenBLAS reads past complex arrays when their order leaves 2 over from 4. Ours and the testers' must have room for that.
guarded_malloc = shared_module('guarded-malloc', '../support/guarded_malloc.cpp')
complex_names = []
foreach routine : lapack_names
  if routine.startswith('c') or routine.startswith('z')
    complex_names += routine
  endif
endforeach
foreach backend, flags : {'cpu': ['-l'], 'sim': ['--panel', 'cpu,gpu', '--nb', '32']}
  test('guard pages on ' + backend, tester,
    args: [complex_names, '--backend', backend, '-n', '70', '--nrhs', '1,2', '-L', '-U', '--side', 'L,R', '--vect', 'Q,P', flags],
    env: one_blas_thread + {'LD_PRELOAD': guarded_malloc.full_path()},
    depends: guarded_malloc,
    suite: 'testers',
    timeout: 120,
  )
endforeach

test('tester command line', python,
  args: [files('command_line_test.py'), tester],
  depends: tester_links['testing_zposv'],
  suite: 'testers',
  timeout: 120,
)

gpu_residuals = fs.copyfile('gpu_residuals.sh')
test('large residuals on the GPU', find_program('sh'),
  args: gpu_residuals,
  depends: tester,
  suite: 'gpu',
  kwargs: alone,
  timeout: 1800,
)

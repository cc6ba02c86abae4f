if not is_variable('harness_dep')
  subdir_done()
endif

bench_sources = files('main.cpp')
bench_deps = [harness_dep]
bench_rpath = []

# Only the programs here link NVIDIA's libraries. They load without a driver, so these run without a GPU too.
if have_cuda
  cusolver_lib = cpp.find_library('cusolver', dirs: cuda_library_dir, required: false)
  if cusolver_lib.found()
    cublas_lib = cpp.find_library('cublas', dirs: cuda_library_dir)
    bench_sources += files('cuda_peers.cpp')
    bench_deps += declare_dependency(
      compile_args: '-DTANDEM_HAVE_CUSOLVER',
      dependencies: [
        cuda_headers_dep,
        cusolver_lib,
        cublas_lib,
        cpp.find_library('cudart', dirs: cuda_library_dir),
      ],
    )
    bench_rpath += cuda_library_dir

    # It reaches below the interfaces, and shares the static CUDA runtime that it finds there.
    hemv_rate = executable('hemv_rate', 'hemv_rate.cpp',
      dependencies: [tandem_internal_dep, harness_dep, fmt_dep, cuda_headers_dep, cublas_lib],
      build_rpath: cuda_library_dir,
    )
    if not get_option('tests').disabled()
      test('hemv rate', hemv_rate, args: ['sdcz', 'LU', '1031', '1'], suite: 'gpu', kwargs: alone)
    endif
  endif
endif

# The time is spent in the libraries that it calls.
bench = executable('tandem-bench', bench_sources,
  override_options: ['optimization=0'],
  dependencies: bench_deps,
  build_rpath: ':'.join(bench_rpath),
  install: true,
  install_rpath: ':'.join([tandem_install_rpath] + bench_rpath),
)

if not get_option('tests').disabled()
  report_test = files('report_test.py')
  test('bench on sim', python, args: [report_test, bench, 'sim', libtandem_lapack], suite: 'testers', timeout: 300, priority: 1)
  test('reports', have_python ? py : python, args: [run_unittest, files('scripts_test.py'), bench], suite: 'testers', timeout: 120)
  test('whole programs', have_python ? py : python,
    args: [run_unittest, files('programs/run_test.py'), tandem_command],
    depends: [libtandem, libtandem_lapack],
    suite: 'scripts',
    timeout: 300,
  )
  test('bench on the GPU', python, args: [report_test, bench, 'cuda', libtandem_lapack], suite: 'gpu', timeout: 300, kwargs: alone)
endif

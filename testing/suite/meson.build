catch_dep = dependency('catch2', required: get_option('tests'), include_type: 'system')
if not catch_dep.found()
  absent += {'suite and accuracy': 'Catch2'}
  subdir_done()
endif

suite_sources += files('pretence.cpp', 'problem_test.cpp', 'process.cpp')

# These files loop over whole matrices. The cases do not, and optimizing their assertions is slow.
inputs = static_library('inputs', 'problem.cpp', 'qr_matrices.cpp',
  cpp_pch: '../precompiled_standard.hpp',
  dependencies: problems_dep,
  override_options: ['optimization=2'],
)

# It must configure Catch2 before it includes it, and so cannot share the precompiled header.
runner = static_library('runner', 'main.cpp',
  dependencies: [catch_dep, tandem_dep],
  override_options: ['optimization=0'],
)

case_options = {
  'cpp_pch': '../precompiled_suite.hpp',
  'dependencies': [catch_dep, internal_headers_dep, problems_dep, cuda_headers_dep,
                   dependency('nlohmann_json', include_type: 'system')],
  'override_options': ['optimization=0'],
}
cases = static_library('cases', suite_sources, kwargs: case_options)
cuda_cases = have_cuda ? static_library('cuda-cases', cuda_suite_sources, kwargs: case_options) : []

# All of the suite but the library under test.
suite_dep = declare_dependency(link_whole: [cases, runner], link_with: inputs, dependencies: [catch_dep, problems_dep])
suite = executable('tandem-suite', link_whole: cuda_cases, dependencies: [suite_dep, tandem_internal_dep])

# A sanitizer's allocator is not ready for a fork beside other threads, and holds on to freed memory. A jump out of a
# call leaks.
unsanitized_tags = ['[fork]', '[footprint]', '[longjmp]']
in_parts = {'suite': 'sim', 'timeout': 900, 'priority': 1}
on_sim = {'TANDEM_BACKEND': 'sim'}
on_cuda = {'TANDEM_BACKEND': 'cuda'}
test('suite on sim, whole processes', suite, args: ','.join(unsanitized_tags), env: on_sim, kwargs: in_parts)
not_yet_run = []
foreach tag : unsanitized_tags
  not_yet_run += '~' + tag
endforeach

suite_on_sim = suite
if get_option('sanitizers')
  subdir('sanitizers')
endif

# In parts that can run side by side. Each leaves out the tags of those before it, so every case runs once.
foreach tag : ['faults', 'results', 'ordering', 'addressing', 'memory', 'hard']
  test('suite on sim, ' + tag, suite_on_sim, args: ['[@0@]'.format(tag)] + not_yet_run, kwargs: in_parts,
    env: on_sim + one_blas_thread,
  )
  not_yet_run += '~[@0@]'.format(tag)
endforeach
test('suite on sim, the rest', suite_on_sim, args: not_yet_run, env: on_sim, kwargs: in_parts)
# The testers, which also run on guard pages, make no solver objects.
test('guard pages in the solver objects', suite,
  args: '[solver]',
  env: on_sim + one_blas_thread + {'LD_PRELOAD': guarded_malloc.full_path()},
  depends: guarded_malloc,
  kwargs: in_parts,
)
test('suite on the GPU', suite, args: '~[huge]', env: on_cuda, suite: 'gpu', timeout: 900, kwargs: alone)
test('past 2^31 elements on the GPU', suite, args: '[huge]', env: on_cuda, suite: 'gpu', timeout: 900, kwargs: alone)

test('suite on the GPU, as on a lesser card', suite,
  env: on_cuda + {'SUITE_PRETEND': 'all'},
  suite: 'gpu',
  timeout: 1800,
  kwargs: alone,
)
foreach lack : ['small_shared_memory', 'few_multiprocessors', 'no_clusters', 'weak_fp64']
  test('kernels on the GPU, with ' + lack, suite,
    args: '[kernels]',
    env: on_cuda + {'SUITE_PRETEND': lack},
    suite: 'gpu',
    timeout: 300,
    kwargs: alone,
  )
endforeach

if have_cuda
  stand_ins = []
  foreach name : ['cudaFuncSetAttribute', 'cudaLaunchKernelExC', 'cudaMemsetAsync', 'cudaOccupancyMaxActiveClusters']
    stand_ins += '-Wl,--wrap=' + name
  endforeach
  launch_shapes = executable('launch-shapes', '../gpublas/launch_shapes.cpp',
    dependencies: [tandem_internal_dep, cuda_headers_dep],
    link_args: stand_ins,
    override_options: ['optimization=0'],
  )
  test('launches fit every card', launch_shapes, suite: 'sim', timeout: 120)
endif

# At its full order this takes half a minute and 40 GB on a GPU, and so runs only by hand.
largest_workspace = executable('largest-workspace', 'largest_workspace.c',
  link_with: libtandem_lapack,
  dependencies: cpp.find_library('m', required: false),
)
test('largest workspace, at a small order', largest_workspace,
  args: '200',
  depends: libtandem,
  env: {'TANDEM_BACKEND': 'sim', 'TANDEM_MIN_SIZE': '0'},
  suite: 'sim',
)

on_sim = {'TANDEM_BACKEND': 'sim', 'TANDEM_MIN_SIZE': '0'}

foreach name, source : {'solve': 'solve.c', 'factor_once': 'factor_once.cpp'}
  test('example ' + name, executable(name, source, dependencies: tandem_dep), env: on_sim, suite: 'examples')
endforeach

anomalous_diffusion = executable('anomalous_diffusion', 'anomalous_diffusion.cpp', dependencies: tandem_dep)
test('example anomalous diffusion on the CPU', anomalous_diffusion, env: {'TANDEM_BACKEND': 'cpu'}, suite: 'examples')
test('example anomalous diffusion on sim', anomalous_diffusion,
  env: on_sim + {'TANDEM_MIXED_PRECISION': 'split_fp16'},
  suite: 'examples',
)

helium = executable('helium', 'helium.cpp', dependencies: tandem_dep)
test('example helium on the CPU', helium, env: {'TANDEM_BACKEND': 'cpu'}, suite: 'examples')
test('example helium on sim', helium, env: on_sim, suite: 'examples')
# Without a GPU the tester's exit status makes this a skip.
test('example helium on the GPU', find_program('sh'),
  args: ['-c', '"$0" dpotrf -n 1 --backend cuda && "$1"', tester, helium],
  env: {'TANDEM_BACKEND': 'cuda', 'TANDEM_MIN_SIZE': '0'},
  suite: 'gpu',
  kwargs: alone,
)

principal_components = executable('principal_components', 'principal_components.cpp', dependencies: tandem_dep)
test('example principal components on the CPU', principal_components, env: {'TANDEM_BACKEND': 'cpu'}, suite: 'examples')
test('example principal components on sim', principal_components, env: on_sim, suite: 'examples')

if not have_fortran
  subdir_done()
endif

# Linked to the system's LAPACK and to nothing of Tandem's.
system_lapack = dependency('lapack', required: false)
capacitance = executable('capacitance', 'capacitance.f90',
  dependencies: system_lapack.found() ? system_lapack : openblas_dep,
)
alias_target('demo', capacitance, tandem_command, libtandem_lapack)

test('example capacitance', capacitance, args: '700', suite: 'examples')
test('example capacitance under tandem run', tandem_command,
  args: ['run', capacitance, '700'],
  depends: libtandem_lapack,
  env: on_sim,
  suite: 'examples',
)

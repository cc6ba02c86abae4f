configure_file(input: 'tuning/tables.hpp.in', output: 'tables.hpp', configuration: {
  'hopper': fs.read('tuning/hopper.toml'),
  'weak_fp64': fs.read('tuning/weak_fp64.toml'),
})

device_sources = files(
  'card.cpp', 'context.cpp', 'dependencies.cpp', 'lease.cpp', 'location.cpp', 'discovery/presence.cpp', 'discovery/ranks.cpp',
  'timeline.cpp', 'turns.cpp',
  'callers/queue.cpp',
  'memory/cache.cpp', 'memory/pool.cpp',
  'cuda/driver.cpp',
  'sim/checker.cpp', 'sim/device.cpp', 'sim/machine.cpp', 'sim/stream.cpp',
  'tuning/keys.cpp', 'tuning/tuning.cpp',
  'transfer/copy_anywhere.cpp', 'transfer/staged.cpp', 'transfer/transfers.cpp',
)
layer_parts += {'device': {'sources': device_sources + files('cuda/absent.cpp'), 'dependencies': layer_deps}}

subdir('cuda')

layers += static_library('device', device_sources,
  dependencies: layer_deps + [cuda_headers_dep],
  kwargs: layer_options,
)

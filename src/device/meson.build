device_sources = files(
  'context.cpp', 'pool.cpp', 'presence.cpp', 'ranks.cpp', 'runtime.cpp', 'timeline.cpp', 'tuning.cpp',
  'cuda/driver.cpp',
  'sim/checker.cpp', 'sim/device.cpp', 'sim/machine.cpp', 'sim/stream.cpp',
  'transfer/copy_anywhere.cpp', 'transfer/staged.cpp', 'transfer/transfers.cpp',
)
layer_parts += {'device': {'sources': device_sources + files('cuda/absent.cpp'), 'dependencies': layer_deps}}

subdir('cuda')

layers += static_library('device', device_sources,
  dependencies: layer_deps + [cuda_headers_dep],
  kwargs: layer_options,
)

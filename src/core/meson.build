core_layer = static_library('core', 'settings.cpp', 'shared_library.cpp',
  dependencies: layer_deps,
  kwargs: layer_options,
)
layers += core_layer

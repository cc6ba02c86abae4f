core_sources = files('loaded_libraries.cpp', 'process.cpp', 'settings.cpp', 'shared_library.cpp')
layer_parts += {'core': {'sources': core_sources, 'dependencies': layer_deps}}
core_layer = static_library('core', kwargs: layer_options + layer_parts['core'])
layers += core_layer

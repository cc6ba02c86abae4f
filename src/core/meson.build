layer_parts += {'core': {'sources': files('settings.cpp', 'shared_library.cpp'), 'dependencies': layer_deps}}
core_layer = static_library('core', kwargs: layer_options + layer_parts['core'])
layers += core_layer

# The arguments of a custom_target whose output FOLDER/NAME comes from tools/templates/FOLDER/NAME.j2.
generate = {
  'command': [python, '-B', files('../../tools/generate.py'), '@OUTPUT@', '--depfile', '@DEPFILE@'],
}

# sgetrf, dgetrf, ..., dorgqr, cungqr, ... Naming the list's files has Meson ask again when one changes.
list_routines = [python, '-B', files('../../tools/routine_list.py')]
routine_list = files(run_command(list_routines, '--files', check: true).stdout().strip().split('\n'))
lapack_names = run_command(list_routines, routine_list, check: true).stdout().split()
batched_names = run_command(list_routines, routine_list, '--batched', check: true).stdout().split()

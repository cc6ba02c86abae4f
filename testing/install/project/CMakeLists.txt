# A user's project, for the test of the installed CMake package.
cmake_minimum_required(VERSION 3.13)
project(User C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_EXE_LINKER_FLAGS -Wl,--as-needed)
find_package(Tandem REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LAPACKE REQUIRED IMPORTED_TARGET lapacke)

add_executable(installed_interface installed_interface.cpp)
target_link_libraries(installed_interface Tandem::tandem)

add_executable(installed_c installed_interface.c)
target_link_libraries(installed_c Tandem::tandem)

if(TARGET Tandem::fortran)
  enable_language(Fortran)
  add_executable(installed_fortran installed_interface.f90)
  target_link_libraries(installed_fortran Tandem::fortran)
endif()

add_executable(through_lapacke through_lapacke.c)
target_link_libraries(through_lapacke Tandem::lapack PkgConfig::LAPACKE)

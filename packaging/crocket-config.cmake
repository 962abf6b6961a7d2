# find_package(crocket) gives the libraries crocket::crocket (shared) and crocket::static, the program
# crocket::gen, and the function crocket_generate_header.
if(TARGET crocket::crocket)
  return()
endif()
include("${CMAKE_CURRENT_LIST_DIR}/crocket-paths.cmake")

add_library(crocket::crocket SHARED IMPORTED)
set_target_properties(crocket::crocket PROPERTIES
  IMPORTED_LOCATION "${_crocket_libraries}/${_crocket_soname}"
  IMPORTED_SONAME "${_crocket_soname}"
  INTERFACE_INCLUDE_DIRECTORIES "${_crocket_prefix}/include")

add_library(crocket::static STATIC IMPORTED)
set_target_properties(crocket::static PROPERTIES
  IMPORTED_LOCATION "${_crocket_libraries}/libcrocket.a"
  INTERFACE_INCLUDE_DIRECTORIES "${_crocket_prefix}/include"
  INTERFACE_LINK_LIBRARIES "${_crocket_dependencies}")

add_executable(crocket::gen IMPORTED)
set_target_properties(crocket::gen PROPERTIES IMPORTED_LOCATION "${_crocket_prefix}/bin/crocket-gen")

# crocket_generate_header(<target> URDF <file> [HEADER <name>] [OPTIONS <crocket-gen's>...])
#
# Makes an interface library. What links it can include the header, <target>.cuh by default, which is
# written again when the URDF, the options or crocket-gen change.
function(crocket_generate_header target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "URDF;HEADER" "OPTIONS")
  if(NOT given_URDF OR given_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: crocket_generate_header(<target> URDF <file> [HEADER <name>] [OPTIONS ...])")
  endif()
  if(NOT given_HEADER)
    set(given_HEADER "${target}.cuh")
  endif()
  get_filename_component(urdf "${given_URDF}" ABSOLUTE)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/crocket/${target}")
  set(header "${folder}/${given_HEADER}")
  get_filename_component(parent "${header}" DIRECTORY)
  file(MAKE_DIRECTORY "${parent}")

  add_custom_command(
    OUTPUT "${header}"
    COMMAND crocket::gen "${urdf}" -o "${header}" ${given_OPTIONS}
    DEPENDS "${urdf}" "$<TARGET_FILE:crocket::gen>"
    COMMENT "Generating ${given_HEADER}"
    VERBATIM)
  add_library(${target} INTERFACE "${header}")
  target_include_directories(${target} INTERFACE "${folder}")
  target_compile_features(${target} INTERFACE cxx_std_17)
  # So that the host rounds as the GPU does.
  target_compile_options(${target} INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>"
    "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xcompiler=-ffp-contract=off>")
endfunction()

# cmake -S . -B build -DCMAKE_PREFIX_PATH=<where crocket is installed> && cmake --build build
cmake_minimum_required(VERSION 3.20)
project(arm LANGUAGES CXX)

find_package(crocket 0.1 REQUIRED)
set(ARM_URDF "${CMAKE_CURRENT_SOURCE_DIR}/../../robots/ur5.urdf" CACHE FILEPATH "The robot")

# arm.cuh is written again whenever the URDF changes.
crocket_generate_header(arm URDF "${ARM_URDF}" OPTIONS --namespace arm --alg rnea)

add_executable(hold hold.cpp)
target_compile_definitions(hold PRIVATE ARM_URDF="${ARM_URDF}")
target_link_libraries(hold PRIVATE arm crocket::crocket)

add_executable(hold_static hold.cpp)
target_compile_definitions(hold_static PRIVATE ARM_URDF="${ARM_URDF}")
target_link_libraries(hold_static PRIVATE arm crocket::static)

add_executable(check_screens check_screens.cpp)
target_link_libraries(check_screens PRIVATE clprec_standards clprec_os Threads::Threads)

add_executable(check_curves check_curves.cpp)
target_link_libraries(check_curves PRIVATE clprec_standards clprec_os Threads::Threads)

add_executable(kernel_alone kernel_alone.cpp)
target_link_libraries(kernel_alone PRIVATE clprec_model OpenCL::OpenCL)

add_executable(driver_alone driver_alone.cpp)
target_link_libraries(driver_alone PRIVATE clprec_cli)
optimise(driver_alone 0)

# bench/libraries.py builds this itself. It is listed so that the linters see it.
add_executable(brute_force brute_force.cpp)
target_link_libraries(brute_force PRIVATE Threads::Threads)
optimise(brute_force 0)

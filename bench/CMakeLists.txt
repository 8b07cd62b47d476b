add_executable(check_screens check_screens.cpp)
target_link_libraries(check_screens PRIVATE clprec_reference Threads::Threads)

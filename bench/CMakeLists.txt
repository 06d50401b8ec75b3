set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(delay_relay delay_relay.c ${PROJECT_SOURCE_DIR}/cli/bench/relay.c)
target_link_libraries(delay_relay PRIVATE proto Threads::Threads)

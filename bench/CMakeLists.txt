set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(pkcs11_threads pkcs11_threads.c)
target_link_libraries(pkcs11_threads PRIVATE pkcs11 proto Threads::Threads)

add_executable(delay_relay delay_relay.c)
target_link_libraries(delay_relay PRIVATE proto Threads::Threads)

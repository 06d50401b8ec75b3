# ctest reads this each time it starts. It names the sample that the slow tests take of their cases.
if("$ENV{SYMPHONY_SAMPLE}" STREQUAL "")
  execute_process(COMMAND git -C ${CMAKE_CURRENT_LIST_DIR} rev-parse HEAD
    OUTPUT_VARIABLE commit ERROR_QUIET)
  string(SUBSTRING "${commit}00000000" 0 8 sample) # zeros outside a repository
  set(ENV{SYMPHONY_SAMPLE} ${sample})
endif()
if(NOT "$ENV{SYMPHONY_SAMPLE}" MATCHES "^[0-9a-f]+$")
  message(FATAL_ERROR "SYMPHONY_SAMPLE takes hex digits, such as the first eight of a commit")
endif()
message("To repeat this sample: SYMPHONY_SAMPLE=$ENV{SYMPHONY_SAMPLE}")

set(SYMPHONY_VECTORS ${PROJECT_SOURCE_DIR}/../shared/vectors CACHE PATH "The public test vectors")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

sources_of(support_sources tests/support)
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support PUBLIC service PkgConfig::CHECK OpenSSL::Crypto)
target_compile_definitions(test_support PUBLIC VECTORS="${SYMPHONY_VECTORS}")

file(GLOB c_tests CONFIGURE_DEPENDS unit/*_test.c protocol/*_test.c)
foreach(source ${c_tests})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
set_tests_properties(alter_hash_test PROPERTIES COST 1000)

# Builds the protocol test `test` on a copy of `source` that lacks the text `cut`. The mutant passes
# if that test then fails with `symptom`. The product itself has no switch for any of this.
function(add_mutant name test source cut symptom)
  set(copy ${CMAKE_CURRENT_BINARY_DIR}/mutants/${name}.c)
  file(CONFIGURE OUTPUT ${copy}.cut CONTENT "${cut}" NEWLINE_STYLE LF)
  add_custom_command(OUTPUT ${copy}
    COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR}/${source} -DCUT=${copy}.cut
      -DOUTPUT=${copy} -P ${CMAKE_CURRENT_SOURCE_DIR}/mutate.cmake
    DEPENDS ${PROJECT_SOURCE_DIR}/${source} ${copy}.cut mutate.cmake)
  set_source_files_properties(${copy} PROPERTIES COMPILE_OPTIONS -Wno-unused)
  add_executable(${name} protocol/${test}.c ${copy})
  target_link_libraries(${name} PRIVATE test_support)
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION ${symptom})
endfunction()

add_mutant(mutant_without_the_check alter_aes_test mpcd/abb/check.c
  "    if (abb->status == SYMPHONY_OK)\n        check_triple(abb, shorten(abb, compress(abb)));"
  "released a result that is wrong")
add_mutant(mutant_without_the_barrier attacks_test mpcd/abb/check.c
  "    barrier(abb);"
  "held-back reshare: the client accepted a wrong result")
add_mutant(mutant_without_comparing_sharings attacks_test mpcd/service/task.c
  "    digest_add(&task->subject, encoded.bytes, encoded.length);"
  "different sharings: the client accepted a wrong result")
add_mutant(mutant_without_masks attacks_test mpcd/abb/abb.c
  "    add_zero_share(abb, shares[0], length);"
  "no masks")

add_test(NAME derived_constants
  COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/scripts/derive_constants.py --check)

add_executable(without_io_uring programs/without_io_uring.c)

add_executable(evp_user programs/evp_user.c)
target_link_libraries(evp_user PRIVATE test_support)

sources_of(pkcs11_tests tests/pkcs11)
add_executable(pkcs11_user ${pkcs11_tests})
target_link_libraries(pkcs11_user PRIVATE test_support libsymphony pkcs11)

# scripts/test puts later releases of OpenSSL here, if it has micromamba.
file(GLOB later_openssls CONFIGURE_DEPENDS ${PROJECT_BINARY_DIR}/openssl-*/lib/libcrypto.so)
foreach(library ${later_openssls})
  cmake_path(SET prefix NORMALIZE ${library}/../..)
  string(REGEX MATCH "[^/]*/$" release ${prefix})
  string(MAKE_C_IDENTIFIER ${release} release)
  add_module(${release}provider provider ${prefix}/symphony symphony)
  add_executable(${release}user programs/evp_user.c support/test.c)
  set_target_properties(${release}user PROPERTIES OUTPUT_NAME evp_user RUNTIME_OUTPUT_DIRECTORY ${prefix}/symphony)
  target_link_libraries(${release}user PRIVATE proto PkgConfig::CHECK)
  foreach(target ${release}provider ${release}user)
    target_include_directories(${target} SYSTEM BEFORE PRIVATE ${prefix}/include)
    target_link_libraries(${target} PRIVATE ${library})
    set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endforeach()
endforeach()

# These drive three real daemons through the command and the library.
file(GLOB system_tests CONFIGURE_DEPENDS system/test_*.py)
foreach(script ${system_tests})
  cmake_path(GET script STEM name)
  add_test(NAME ${name} COMMAND Python3::Interpreter -m pytest -q -rs -p no:cacheprovider ${script})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT
    "SYMPHONY_BUILD=${PROJECT_BINARY_DIR};SYMPHONY_VECTORS=${SYMPHONY_VECTORS};PYTHONDONTWRITEBYTECODE=1")
endforeach()

if(TARGET libtpms)
  add_subdirectory(vtpm)
endif()

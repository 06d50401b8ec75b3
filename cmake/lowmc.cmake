# LowMC's matrices are too large to keep in the source, so the build draws them.
add_executable(lowmc_generator mpcd/primitive/generator/lowmc_generator.c)
target_compile_options(lowmc_generator PRIVATE -O2 -fno-sanitize=all)
target_link_options(lowmc_generator PRIVATE -fno-sanitize=all)
set_target_properties(lowmc_generator PROPERTIES RUNTIME_OUTPUT_DIRECTORY generated)

set(lowmc_constants ${PROJECT_BINARY_DIR}/generated/lowmc_constants.c)
add_custom_command(OUTPUT ${lowmc_constants}
  COMMAND lowmc_generator ${lowmc_constants} DEPENDS lowmc_generator)
target_sources(primitive PRIVATE ${lowmc_constants})

# Its strings fill their arrays with no room for a NUL, of which newer compilers warn.
set_source_files_properties(${lowmc_constants} PROPERTIES COMPILE_OPTIONS -w)

# Libraries that the vTPM's self-test must refuse. test_vtpm_host.py tries each.

# As if libtpms no longer called this function from another object file.
foreach(hook CryptCreateObject ObjectLoad EncryptDecryptShared TPM2_SequenceUpdate
    VolatileState_Unmarshal TPMLIB_GetCallbacks)
  set(others ${SHIM_HOOKS})
  list(REMOVE_ITEM others ${hook})
  add_libtpms(libtpms_without_${hook} shim ${CMAKE_CURRENT_BINARY_DIR}/without_${hook} ${others})
  target_link_options(libtpms_without_${hook} PRIVATE -Wl,--defsym=__real_${hook}=${hook})
endforeach()

# As if the sensitive area had moved in an object. The header's guard keeps the true one out.
set(header ${PROJECT_SOURCE_DIR}/vtpm/libtpms.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
file(READ ${header} text)
string(REPLACE "longer_unique[" "longer_unique[8 + " text "${text}")
file(CONFIGURE OUTPUT other_layout.h CONTENT "${text}" @ONLY)

sources_of(shim_sources vtpm)
add_library(shim_of_other_layout OBJECT ${shim_sources})
target_link_libraries(shim_of_other_layout PUBLIC proto)
target_compile_options(shim_of_other_layout PRIVATE -include ${CMAKE_CURRENT_BINARY_DIR}/other_layout.h)
set_target_properties(shim_of_other_layout PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_libtpms(libtpms_of_other_layout shim_of_other_layout ${CMAKE_CURRENT_BINARY_DIR}/other_layout
  ${SHIM_HOOKS})

# libtpms.h describes the inside of one release.
pkg_check_modules(LIBTPMS libtpms>=0.9 libtpms<0.10)
find_library(LIBTPMS_ARCHIVE libtpms.a)
if(NOT LIBTPMS_FOUND OR NOT LIBTPMS_ARCHIVE)
  message(STATUS "The virtual TPM is left out: it needs libtpms.a of release 0.9, from libtpms-dev")
  return()
endif()
set(SYMPHONY_SWTPM /usr/bin/swtpm CACHE FILEPATH "The swtpm that symphony-vtpm runs")

sources_of(launcher_sources vtpm/launcher)
add_executable(symphony-vtpm ${launcher_sources})
target_compile_definitions(symphony-vtpm PRIVATE SWTPM="${SYMPHONY_SWTPM}")
fence(symphony-vtpm vtpm proto)

sources_of(shim_sources vtpm)
add_library(shim OBJECT ${shim_sources})
fence(shim vtpm client)

# What has a HOOK() line in the shim.
set(SHIM_HOOKS
  TPM2_Create TPM2_CreateLoaded TPM2_CreatePrimary CryptCreateObject ObjectLoad
  TPM2_Duplicate TPM2_ObjectChangeAuth TPM2_Unseal
  EncryptDecryptShared TPM2_MAC CryptSign CryptValidateSignature
  ObjectCreateHMACSequence TPM2_SequenceUpdate TPM2_SequenceComplete
  PERSISTENT_ALL_Marshal PERSISTENT_ALL_Unmarshal VolatileState_Marshal VolatileState_Unmarshal
  TPMLIB_GetCallbacks _plat__RunCommand CACHE INTERNAL "")

# Links the stock archive, a shim and libsymphony as `place`/libtpms.so.0, with the hooks that follow.
function(add_libtpms target shim place)
  list(TRANSFORM ARGN PREPEND -Wl,--wrap= OUTPUT_VARIABLE wraps)
  add_library(${target} SHARED)
  target_link_libraries(${target} PRIVATE ${shim} client "$<LINK_LIBRARY:WHOLE_ARCHIVE,${LIBTPMS_ARCHIVE}>"
    OpenSSL::Crypto)
  target_link_options(${target} PRIVATE ${wraps} -Wl,--wrap=stderr
    -Wl,--no-undefined,--version-script=${PROJECT_SOURCE_DIR}/vtpm/exports.map)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME tpms SUFFIX .so.0
    LIBRARY_OUTPUT_DIRECTORY ${place} LINK_DEPENDS ${PROJECT_SOURCE_DIR}/vtpm/exports.map)
endfunction()

# The launcher looks for it in ../lib/symphony, where no other program does.
add_libtpms(libtpms shim ${PROJECT_BINARY_DIR}/lib/symphony ${SHIM_HOOKS})
add_dependencies(symphony-vtpm libtpms)

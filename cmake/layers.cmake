# Each folder of the product is one layer, and one target. A layer can include the headers of those
# that it names as below it, and of those below them. Any other of the product's headers is hidden
# behind a file of the same name that holds an #error.

# Sets `variable` to the C files of a folder.
function(sources_of variable folder)
  file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.c)
  set(${variable} ${files} PARENT_SCOPE)
endfunction()

set(fences ${PROJECT_BINARY_DIR}/fences)
set(product_folders proto report client command cli provider pkcs11 vtpm)
file(GLOB daemon_entries RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS mpcd/*)
list(FILTER daemon_entries EXCLUDE REGEX "\\.")
list(APPEND product_folders ${daemon_entries})

foreach(folder ${product_folders})
  file(GLOB_RECURSE headers RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS ${folder}/*.h)
  foreach(header ${headers})
    file(CONFIGURE OUTPUT ${fences}/${folder}/${header}
      CONTENT "#error \"${folder}/ is not below this layer: see docs/architecture.md\"\n")
  endforeach()
endforeach()

# fence(TARGET FOLDER [LAYER]...) lets the target see its own folder and those layers, and links them.
function(fence target folder)
  set(visible ${folder})
  foreach(layer ${ARGN})
    get_target_property(more ${layer} VISIBLE_FOLDERS)
    list(APPEND visible ${more})
  endforeach()
  list(REMOVE_DUPLICATES visible)
  set_target_properties(${target} PROPERTIES VISIBLE_FOLDERS "${visible}")

  set(hidden ${product_folders})
  list(REMOVE_ITEM hidden ${visible})
  list(TRANSFORM hidden PREPEND ${fences}/)
  target_include_directories(${target} BEFORE PRIVATE ${hidden})
  get_target_property(type ${target} TYPE)
  if(type MATCHES "STATIC|OBJECT")
    target_link_libraries(${target} PUBLIC ${ARGN})
  else()
    target_link_libraries(${target} PRIVATE ${ARGN})
  endif()
endfunction()

# add_layer(FOLDER [BELOW LAYER...] [LIBRARIES LIBRARY...]) makes a library with the folder's name.
function(add_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "BELOW;LIBRARIES")
  cmake_path(GET folder FILENAME name)
  sources_of(sources ${folder})
  add_library(${name} STATIC ${sources})
  fence(${name} ${folder} ${layer_BELOW})
  target_link_libraries(${name} PUBLIC ${layer_LIBRARIES})
endfunction()

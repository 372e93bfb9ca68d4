# The page's files become the two arrays of page.h. Scripts are listed after those they import.
set(scripts format.js packed.js tree.js data.js model.js address.js search.js frames.js colours.js
    columns.js tooltip.js flame.js table.js details.js source.js heading.js display.js menu.js
    splitters.js main.js)
add_custom_command(OUTPUT page.c
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/page.c "-DSCRIPTS=${scripts}"
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS embed.cmake page.html page.css ${scripts}
  VERBATIM)
add_library(arcprof_page STATIC ${CMAKE_CURRENT_BINARY_DIR}/page.c)
arcprof_host_defaults(arcprof_page)
target_link_libraries(arcprof_analyzer PRIVATE arcprof_page)

# Joins page.html, page.css and SCRIPTS into one page, and writes it to OUTPUT as C.

file(READ ${CMAKE_CURRENT_LIST_DIR}/page.html page)
file(READ ${CMAKE_CURRENT_LIST_DIR}/page.css style)
set(script "")
foreach(name ${SCRIPTS})
  file(READ ${CMAKE_CURRENT_LIST_DIR}/${name} text)
  # Joined, the modules share one scope.
  string(REGEX REPLACE "\nimport [^;]*;" "" text "${text}")
  string(APPEND script "${text}")
endforeach()
string(REPLACE [[<link rel="stylesheet" href="page.css">]] "<style>\n${style}</style>"
       page "${page}")
string(REPLACE [[<script type="module" src="main.js">]] "<script type=\"module\">\n${script}"
       page "${page}")

function(append_array name text)
  string(HEX "${text}" hex)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  file(APPEND ${OUTPUT} "const unsigned char ${name}[] = {${bytes}0};\n")
endfunction()

string(REGEX MATCH "^(.*)@DATA@(.*)$" whole "${page}")
set(before "${CMAKE_MATCH_1}")
set(after "${CMAKE_MATCH_2}")
file(WRITE ${OUTPUT} "#include \"analyzer/report/page/page.h\"\n")
append_array(page_before_data "${before}")
append_array(page_after_data "${after}")

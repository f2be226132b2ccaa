find_package(ICU REQUIRED COMPONENTS uc i18n)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET GLOBAL re2)
find_path(MKB_WORDNET index.noun PATHS /usr/share/wordnet REQUIRED)

mkb_library(text mkb_schema Boost::headers ICU::uc ICU::i18n PkgConfig::re2 stemmer)

set(dictionary ${CMAKE_CURRENT_BINARY_DIR}/dictionary.bin)
add_custom_command(
  OUTPUT ${dictionary}
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/dictionary.py ${MKB_WORDNET} ${dictionary}
  DEPENDS dictionary.py)
mkb_embed(mkb_text mkb_dictionary ${dictionary})
foreach(list abbreviations synonyms related contrasts translations kinds)
  mkb_embed(mkb_text mkb_${list} data/${list}.txt)
endforeach()

# A game that is saved, and loaded by another process, must end as an unbroken one does.
function(play result)
  execute_process(COMMAND "${GAME}" "${GRAPH}" --guards 300 ${ARGN} OUTPUT_VARIABLE said COMMAND_ERROR_IS_FATAL ANY)
  set(${result} "${said}" PARENT_SCOPE)
endfunction()

play(unbroken --until 40)
play(first_half --until 23 --save squad.sav)
play(continued --until 40 --load squad.sav)
if(NOT continued STREQUAL unbroken OR first_half STREQUAL unbroken OR NOT unbroken MATCHES " [1-9][0-9]* deaths.*health: ok")
  message(FATAL_ERROR "Unbroken: ${unbroken}Saved and loaded: ${continued}")
endif()

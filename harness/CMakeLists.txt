foreach(directory common output motion stepper verify run accept tools cli)
  add_subdirectory(${directory})
endforeach()

# Compiles for an old glibc, with what the script `toolchain` has put in the folder GPOL_TOOLCHAIN.
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES GPOL_TOOLCHAIN)
set(conda ${GPOL_TOOLCHAIN}/conda)
set(CMAKE_C_COMPILER ${conda}/bin/x86_64-conda-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER ${conda}/bin/x86_64-conda-linux-gnu-g++)

# This machine's own libraries would bring its glibc with them.
set(CMAKE_PREFIX_PATH ${GPOL_TOOLCHAIN}/debian/usr ${conda})
set(CMAKE_IGNORE_PREFIX_PATH / /usr /usr/local)
set(ENV{PKG_CONFIG_LIBDIR} ${conda}/lib/pkgconfig)

# A host such as slurmctld may have loaded other versions of these.
set(CMAKE_SHARED_LINKER_FLAGS_INIT "-static-libstdc++ -static-libgcc -Wl,--no-undefined")
set(ZLIB_USE_STATIC_LIBS ON)
# LLVM asks for the shared zstd by this name.
if(NOT TARGET zstd::libzstd_shared)
  add_library(zstd::libzstd_shared STATIC IMPORTED GLOBAL)
  set_target_properties(zstd::libzstd_shared PROPERTIES IMPORTED_LOCATION ${conda}/lib/libzstd.a)
endif()

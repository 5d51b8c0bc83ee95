gpol_catch_test(reload gpol::gpol Threads::Threads)
# glibc counts the freed blocks in a thread's cache as in use.
set_property(TEST reload APPEND PROPERTY ENVIRONMENT GLIBC_TUNABLES=glibc.malloc.tcache_count=0)

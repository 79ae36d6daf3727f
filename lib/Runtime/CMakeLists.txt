# Linked into every compiled model, so it uses the C library alone.
rewright_sources(sources .)
add_library(RewrightRuntime STATIC ${sources})
target_compile_options(RewrightRuntime PRIVATE
  -fno-exceptions -fno-rtti -fvisibility=hidden -ffunction-sections)

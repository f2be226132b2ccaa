mkb_library(schema fmt::fmt Threads::Threads)

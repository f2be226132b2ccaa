mkb_library(schema Boost::headers fmt::fmt Threads::Threads)

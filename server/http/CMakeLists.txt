find_package(Boost 1.81 REQUIRED COMPONENTS url)
find_package(OpenSSL REQUIRED)

mkb_library(http mkb_codec Boost::url OpenSSL::SSL)

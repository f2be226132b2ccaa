mkb_test(importers mkb_importers PkgConfig::libzip)

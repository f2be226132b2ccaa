mkb_library(fusion mkb_lsd)
mkb_embed(mkb_fusion mkb_fusion_model model.bin)

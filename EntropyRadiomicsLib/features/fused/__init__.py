"""The fused pass: one sort and one set of grey levels give every `FusedFamily`, for a region or for a map's windows."""

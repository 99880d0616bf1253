"""The filters of IBSI 2 (Whybra et al., Radiology 2024). Their images are in single precision."""

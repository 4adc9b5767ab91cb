"""The PyTorch network, one idea a file. Equation numbers are those of the MIUK paper (Li et al., AAAI 2021)."""

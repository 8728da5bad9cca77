"""The claims of the thesis and of SANA, and whether the shipped runs bear them out."""

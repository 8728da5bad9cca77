"""SANA (Choi et al. 2020): attention targets, counterfactuals and the rounds that adapt them."""

"""The things that predict: trained models, hub classifiers, explainers and more."""

"""The three jobs as scikit-learn estimators."""

"""What fitted pipelines did: t-SNE, subject identification, permutation importance, SHAP values."""

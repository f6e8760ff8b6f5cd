"""Parts that harmonizers, classifiers and crossmodal pipelines share."""

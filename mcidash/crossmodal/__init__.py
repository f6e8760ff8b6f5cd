"""Crossmodal augmentation (Liu et al. 2023): can a second table help a model of the first?"""

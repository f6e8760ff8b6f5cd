"""The one torch engine, which trains a stack of small models on CPU or GPU."""

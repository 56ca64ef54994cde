"""The local index, a disposable function of the memory refs."""

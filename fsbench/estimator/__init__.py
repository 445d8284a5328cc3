"""What all methods share: parameters, declaration, the registries, plugins and the Python interface."""

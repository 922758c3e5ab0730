"""One module or package for each word of the design. Concepts never import each other."""

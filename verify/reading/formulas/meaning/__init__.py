"""From a syntax tree to a typed term. What a bracket or a script does depends on the types around it."""

"""The names and symbols of reinforcement-learning theory, each defined once in the expression language."""

"""One module for each group of commands. At module level they import only click."""

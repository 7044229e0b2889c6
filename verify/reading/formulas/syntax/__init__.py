"""From a formula's text to its syntax tree. Nothing here knows what a name means."""

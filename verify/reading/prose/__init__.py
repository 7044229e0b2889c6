"""What the words around a formula do. The phrases are data, in `cues` and `lexicon`."""

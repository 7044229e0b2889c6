"""The value of a term on instances, over float batches or exact numbers."""

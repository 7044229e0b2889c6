"""The names that each setting gives, and the ways people write them."""

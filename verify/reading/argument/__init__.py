"""The argument that a text makes: each relation's role and scope, and the `Claim` that it comes to."""

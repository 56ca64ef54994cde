"""How records relate to the code and its history."""

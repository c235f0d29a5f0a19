"""Private: reading text, YAML and JSON Lines as people really save them."""

"""Episodes: `storage` writes them to the files of `months`, `index` follows, and `search` reads it."""

"""The `rfpa` command. Each command parses, calls the library and prints."""

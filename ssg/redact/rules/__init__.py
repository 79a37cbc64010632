"""The rules that find a secret, an address or a user name in text, one kind to a module."""

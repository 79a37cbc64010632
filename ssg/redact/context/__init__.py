"""What a transcript knows and a file scanner does not: which texts were asked for as secrets."""

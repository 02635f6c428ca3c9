"""What every other package may use: counters, seeds, number types, printing and files."""

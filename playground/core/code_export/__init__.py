"""Code export: a setup as a program that runs without the playground."""

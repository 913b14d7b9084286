"""Tells packages that look for a C library that there is none to load."""


def find_library(name: str) -> None:
    return None
